package slack

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/core"
	standin "github.com/countersign-bot/countersign/internal/testkit/standin/slack"
)

func TestEventIsAcknowledgedOnlyOnceStored(t *testing.T) {
	onBothTransports(t, func(t *testing.T, w *workspace) {
		var tries atomic.Int32
		r := w.listen(func(adapters.Event) (adapters.Ack, error) {
			if tries.Add(1) == 1 {
				// An unanswered envelope comes again when its connection ends.
				defer w.Drop()
				return adapters.Ack{}, errors.New("the store is down")
			}
			return adapters.Ack{}, nil
		})
		if ack := w.acknowledged(w.ann.Tell("hello")); ack.Retries == 0 || r.last().Text != "hello" {
			t.Errorf("acknowledged after %d retries, with %+v stored", ack.Retries, r.taken())
		}
	})
}

func TestPanicCostsOneEventOnly(t *testing.T) {
	onBothTransports(t, func(t *testing.T, w *workspace) {
		panicking := make(chan struct{}, 8)
		r := w.listen(func(event adapters.Event) (adapters.Ack, error) {
			if event.Text == "first" {
				panicking <- struct{}{}
				panic("a fault")
			}
			return adapters.Ack{}, nil
		})
		w.ann.Tell("first")
		<-panicking
		w.acknowledged(w.ann.Tell("second"))
		if events := r.taken(); len(events) != 1 || events[0].Text != "second" {
			t.Errorf("stored %+v", events)
		}
	})
}

func TestUnknownEventIsAcknowledged(t *testing.T) {
	onBothTransports(t, func(t *testing.T, w *workspace) {
		r := w.listen(nil)
		for _, event := range []map[string]any{{"type": "made_up_tomorrow"}, {"type": "user_change", "user": map[string]any{"id": "U01"}}} {
			must(w.Send(standin.KindEvent, map[string]any{"type": "event_callback", "event": event}).Wait(w.ctx))(t)
		}
		if events := r.taken(); len(events) > 0 {
			t.Errorf("stored %+v", events)
		}
	})
}

func TestMessageThatTheLibraryCannotDecodeIsStillTaken(t *testing.T) {
	onBothTransports(t, func(t *testing.T, w *workspace) {
		r := w.listen(nil)
		event := map[string]any{"type": "app_mention", "user": "U01", "channel": general, "ts": "1.000001", "text": "hello", "blocks": 7}
		must(w.Send(standin.KindEvent, map[string]any{"type": "event_callback", "event": event}).Wait(w.ctx))(t)
		if events := r.taken(); len(events) != 1 || events[0].Text != "hello" {
			t.Errorf("stored %+v", events)
		}
	})
}

func TestCommandIsTakenUnderAnyName(t *testing.T) {
	onBothTransports(t, func(t *testing.T, w *workspace) {
		r := w.listen(nil)
		check(t, w.ann.Command(w.ctx, general, "/ops ask is 1 < 2 & 3?"))
		if got := r.last(); got.Kind != adapters.EventCommand || got.Text != "ask is 1 < 2 & 3?" || got.Place.Channel != general {
			t.Errorf("got %+v", got)
		}
	})
}

func TestEachClickIsAnEventOfItsOwn(t *testing.T) {
	onBothTransports(t, func(t *testing.T, w *workspace) {
		r := w.listen(nil)
		card := w.post(saying("Refund?", "Approve"))
		check(t, w.ann.Press(w.ctx, card, "Approve"))
		check(t, w.ann.Press(w.ctx, card, "Approve"))
		events := r.taken()
		if len(events) != 2 || events[0].ID == events[1].ID || events[0].Control != "cs:Approve" || events[0].Message != messageID(general, card.TS) {
			t.Errorf("got %+v", events)
		}
	})
}

func TestHomeIsPublishedAndItsButtonsWork(t *testing.T) {
	onBothTransports(t, func(t *testing.T, w *workspace) {
		r := w.listen(func(event adapters.Event) (adapters.Ack, error) {
			return adapters.Ack{}, w.adapter.ShowHome(w.ctx, "", event.From.User, []adapters.Message{saying("One", "Open"), saying("Two", "Open")})
		})
		home := must(w.ann.OpenHome(w.ctx))(t)
		check(t, w.Settle(w.ctx))
		check(t, w.ann.PressIn(w.ctx, home, "Open"))
		if got := r.last(); home.Content() != "One\nTwo" || !got.Home || got.Control != "cs:Open" || got.Place.Channel != "" {
			t.Errorf("the tab shows %q, and a press gave %+v", home.Content(), got)
		}
	})
}

func field(label string, kind core.FieldKind, value string, choices ...string) adapters.Field {
	return adapters.Field{ID: strings.ToLower(label), Label: label, Kind: kind, Value: value, Choices: choices, MaxLength: limits.FieldValue}
}

// openForm has Ann press a button that opens the fields, and answers her submission with errors.
func (w *workspace) openForm(fields []adapters.Field, errors map[string]string) (*recorder, standin.View) {
	w.t.Helper()
	r := w.listen(func(event adapters.Event) (adapters.Ack, error) {
		if event.Kind == adapters.EventSubmit {
			return adapters.Ack{FieldErrors: errors}, nil
		}
		return adapters.Ack{Form: &adapters.Form{ID: "cs:form", Title: "Refund", Submit: "Send", Fields: fields}}, nil
	})
	check(w.t, w.ann.Press(w.ctx, w.post(saying("Go on", "Open")), "Open"))
	return r, must(w.ann.Modal(w.ctx))(w.t)
}

func TestFormHasNativeControls(t *testing.T) {
	onBothTransports(t, func(t *testing.T, w *workspace) {
		r, modal := w.openForm([]adapters.Field{
			field("Note", core.FieldText, "kept"), field("Amount", core.FieldNumber, ""), field("Order", core.FieldInteger, ""),
			field("Day", core.FieldDate, ""), field("At", core.FieldDateTime, ""), field("Size", core.FieldEnum, "", "S", "M & L"),
			field("Tags", core.FieldList, "", "a", "b", "c"), field("Blank", core.FieldText, ""),
		}, nil)
		var types []string
		for _, input := range modal.Inputs() {
			types = append(types, input.Type)
		}
		if want := []string{
			"plain_text_input", "number_input", "number_input", "datepicker", "datetimepicker", "static_select", "multi_static_select", "plain_text_input",
		}; !slices.Equal(types, want) {
			t.Errorf("controls are %q, want %q", types, want)
		}
		must(w.ann.Submit(w.ctx, modal, map[string]string{
			"Amount": "12.50", "Order": "9007199254740993", "Day": "2031-02-03", "At": "2031-02-03T05:05:00+01:00", "Size": "M & L", "Tags": "a\nc",
		}))(t)
		want := map[string]string{
			"note": "kept", "amount": "12.50", "order": "9007199254740993", "day": "2031-02-03", "at": "2031-02-03T04:05:00Z",
			"size": "M & L", "tags": "a\nc", "blank": "",
		}
		if diff := cmp.Diff(want, r.last().Values); diff != "" || r.last().Control != "cs:form" {
			t.Errorf("form %q (-want +got):\n%s", r.last().Control, diff)
		}
		if _, open := w.ann.OpenModal(); open {
			t.Error("the modal stayed open")
		}
	})
}

func TestFormLeavesUntouchedValuesAsTheyAre(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, overSocket, standin.Options{})
	fields := []adapters.Field{
		field("A", core.FieldNumber, "12,5"), field("B", core.FieldInteger, "1.5"), field("C", core.FieldDate, "tomorrow"),
		field("D", core.FieldDateTime, "2031-02-03T04:05:06Z"), field("E", core.FieldDateTime, "2031-02-03T04:05:00+01:00"),
		field("F", core.FieldDateTime, "1999-01-01T00:00:00Z"), field("G", core.FieldDateTime, "2031-02-03T04:05:00Z"),
		field("H", core.FieldText, "two\nlines"), field("I", core.FieldEnum, "1", "1", "1"),
	}
	r, modal := w.openForm(fields, nil)
	if shown := must(w.ann.Submit(w.ctx, modal, nil))(t); len(shown) > 0 {
		t.Fatalf("the client refused %q", shown)
	}
	for _, field := range fields {
		if got := r.last().Values[field.ID]; got != field.Value {
			t.Errorf("%q came back as %q", field.Value, got)
		}
	}
}

func TestErrorsStandBesideTheirFields(t *testing.T) {
	onBothTransports(t, func(t *testing.T, w *workspace) {
		_, modal := w.openForm([]adapters.Field{field("Email", core.FieldText, ""), field("Note", core.FieldText, "")}, map[string]string{"email": "Not an address."})
		shown := must(w.ann.Submit(w.ctx, modal, map[string]string{"Email": "nope"}))(t)
		if _, open := w.ann.OpenModal(); !open || !maps.Equal(shown, map[string]string{"Email": "Not an address."}) {
			t.Errorf("open: %t, errors: %q", open, shown)
		}
	})
}

func TestErrorsFitASocketAcknowledgement(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, overSocket, standin.Options{})
	var fields []adapters.Field
	errors := map[string]string{}
	for i := range limits.FormFields {
		fields = append(fields, field(fmt.Sprintf("%064d", i), core.FieldText, ""))
		errors[fields[i].ID] = strings.Repeat("<", 5000)
	}
	_, modal := w.openForm(fields, errors)
	if shown := must(w.ann.Submit(w.ctx, modal, nil))(t); len(shown) != len(fields) {
		t.Errorf("%d of %d errors were shown", len(shown), len(fields))
	}
}

func TestPersonIsToldWhenAFormDoesNotOpen(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, overSocket, standin.Options{})
	w.listen(func(adapters.Event) (adapters.Ack, error) {
		return adapters.Ack{Form: &adapters.Form{ID: "cs:form", Title: "Refund", Submit: "Send", Fields: []adapters.Field{field("A", core.FieldText, "")}}}, nil
	})
	w.Fail("views.open", standin.Fault{Error: "expired_trigger_id"})
	check(t, w.ann.Command(w.ctx, general, "/countersign run"))
	if told := must(w.Wait(w.ctx, general, "", standin.Saying("try again")))(t); told.OnlyFor != w.ann.ID() {
		t.Errorf("the apology is for %q", told.OnlyFor)
	}
}
