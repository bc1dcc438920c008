package adapters

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/state"
)

// uploads is a fake that takes files, and answers each try with the next of its errors.
type uploads struct {
	*fake
	errors []error
	tries  []Audience
}

func (u *uploads) Upload(_ context.Context, upload Upload) (err error) {
	if u.tries = append(u.tries, upload.Audience); len(u.errors) > 0 {
		err, u.errors = u.errors[0], u.errors[1:]
	}
	return err
}

func TestAFileIsSentOnceOrItsPersonIsToldWhyNot(t *testing.T) {
	refused := &PermanentError{Advice: "Allow files."}
	for name, c := range map[string]struct {
		errors  []error
		private bool
		tries   int
		says    string
	}{
		"sent":        {nil, false, 1, "It holds two."},
		"limited":     {[]error{&RateLimitError{Wait: time.Millisecond}}, false, 2, "It holds two."},
		"answer lost": {[]error{errors.New("502")}, false, 1, "may not have arrived"},
		"refused":     {[]error{refused, refused, refused}, false, 3, "I could not send the file. Allow files."},
		"private":     {[]error{refused}, true, 2, "in a direct message"},
	} {
		t.Run(name, func(t *testing.T) {
			r := startRig(t, &fake{})
			u, o := &uploads{fake: r.fake, errors: c.errors}, *r.hub.bridges[0].outbox
			o.platform = u
			delivery := state.Delivery{
				Key: "k", ReplyTo: string(encode(newJob(event(EventMessage, "ada", "ops", "")).calling(callChat, ""))),
				Result: encode(core.Result{Status: core.StatusCompleted, Text: "It holds two.", Private: c.private, File: &core.File{Name: "a.csv"}}),
			}
			for attempt := range 3 {
				if err := o.deliverReply(t.Context(), delivery, state.Attempt{Number: attempt + 1}); attempt > 0 {
					r.must(err)
				}
			}
			if r.count(1, c.says); len(u.tries) != c.tries || c.private && (u.tries[0] != AudiencePrivate || u.tries[1] != AudienceDirect) {
				t.Errorf("it was sent to %s", u.tries)
			}
			if told := textOf(r.see(c.says).Message); name == "refused" && strings.Contains(told, "holds") {
				t.Errorf("it says %q of a file that was not sent", told)
			}
		})
	}
}
