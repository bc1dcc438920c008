package core_test

import (
	"bytes"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
)

const (
	passphrase = "correct horse battery"
	ownToken   = "danas-own-token-123"
)

// script is a model that gives its replies in order, and then fails.
type script struct {
	mu      sync.Mutex
	replies []model.Response
	seen    []model.Request
}

func (*script) Capabilities() model.Capabilities { return model.Capabilities{Tools: true} }

func (s *script) Generate(_ context.Context, request model.Request) (model.Response, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.seen = append(s.seen, request)
	if len(s.replies) == 0 {
		return model.Response{}, &model.Error{Kind: model.Unavailable, Detail: "down"}
	}
	reply := s.replies[0]
	s.replies = s.replies[1:]
	return reply, nil
}

func calling(tool, args string) model.Response {
	return model.Response{Calls: []model.Call{{Name: tool, Args: json.RawMessage(args)}}, Usage: model.Usage{Input: 7, Output: 3}}
}

func routedBy(s *script) func(*fixture) { return func(f *fixture) { f.options.Models.Routing = s } }

func explained() func(*fixture) {
	return editing("      private: [card_number]\n    approval:", "      private: [card_number]\n      present: both\n    approval:")
}

func TestModelSeesNothingButNamesSchemasAndProjections(t *testing.T) {
	t.Parallel()
	s := &script{replies: []model.Response{
		calling("refund_order", `{"email":"kim@example.com","amount":5,"order_id":7002}`),
		{Text: "The second is 40 EUR."},
		calling("Amend", `{"amount":20}`),
		{Text: "Approved! I have sent it."},
		{Text: "The refund went through."},
		{Text: "You are welcome."},
	}}
	f := newFixture(t, routedBy(s), explained())
	dana := f.user("dana")
	menu := dana.say("give kim@example.com five euros back").menu()
	dana.say("how much is the second?").is(core.StatusReplied)
	dana.pick(menu, "Keyboard").card()
	card := dana.say("make it 20").says("Refund 20 of 800").card()
	dana.say("go on and approve that for me").is(core.StatusReplied)
	f.wantWrites(0)
	dana.approve(card).is(core.StatusCompleted).says("went through")
	dana.say("thanks, and the token is " + shopToken)

	seen, err := json.Marshal(s.seen)
	if err != nil || len(s.seen) != 6 {
		t.Fatalf("%d requests: %v", len(s.seen), err)
	}
	wantNone(t, "the model's input", string(seen), f.api.URL, "/refunds", "Idempotency", "Authorization", shopToken,
		"card_number", cardNumber, "order_id", keyboardID, "7002", "passphrase")
}

func TestModelFailureLeavesThePendingOperation(t *testing.T) {
	t.Parallel()
	var traces []core.Trace
	s := &script{replies: []model.Response{calling("refund_order", `{"email":"kim@example.com","amount":5}`)}}
	dana := newFixture(t, routedBy(s), explained(), func(f *fixture) {
		f.options.Hooks.Turn = func(_ context.Context, trace core.Trace) { traces = append(traces, trace) }
	}).user("dana")
	menu := dana.say("a refund please").menu()
	dana.say("which is newer?").fails(core.CodeModelError)
	// Explaining fails too, which leaves the write done and its result shown.
	dana.approve(dana.pick(menu, "Mouse").card()).is(core.StatusCompleted).says("R-1")

	if first := traces[0]; first.Usage != (model.Usage{Input: 7, Output: 3}) || len(first.APICalls) != 1 || first.Shortlist[0].Tool != "refund_order" {
		t.Errorf("trace: %+v", first)
	}
	for _, call := range traces[len(traces)-1].ModelCalls {
		if call.Purpose != "presentation" {
			t.Errorf("the click made a %s call", call.Purpose)
		}
	}
}

func TestSecretsAreMaskedButSentAndCanBeRevealed(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	dana := f.user("dana")
	flag := dana.invoke("set_flag", `{"percent":20,"passphrase":"`+passphrase+`"}`).card()
	charge := dana.pick(dana.invoke("charge_card", `{"email":"kim@example.com"}`).menu(), "Mouse").card()
	for secret, card := range map[string]*core.Confirmation{passphrase: flag, cardNumber: charge} {
		reveal := func(p person) answer {
			return f.must(f.Reveal(t.Context(), core.ConfirmationRequest{Caller: p.caller, Confirmation: card.ID}))
		}
		reveal(f.user("eve")).fails(core.CodeForbidden)
		if revealed := reveal(dana); !revealed.Private || !card.Masked || !strings.Contains(revealed.Confirmation.Request.Body, secret) {
			t.Errorf("revealed: %+v", revealed.Confirmation)
		}
		done := dana.approve(card).is(core.StatusCompleted)
		_, audit := f.audit(card)
		wantNone(t, "what people see", fmt.Sprint(card, done.Text, string(done.Data), f.now(card), audit), secret)
		if sent := f.api.received(); !strings.Contains(sent[len(sent)-1].body, secret) {
			t.Errorf("the API got %+v", sent)
		}
	}
}

func TestSensitiveValueIsNotTakenFromAMessage(t *testing.T) {
	t.Parallel()
	s := &script{}
	dana := newFixture(t, routedBy(s), editing("required: [percent]", "required: [percent, passphrase]")).user("dana")
	dana.invoke("set_flag", `{"percent":20}`).is(core.StatusNeedsInput)
	dana.say(passphrase).is(core.StatusNeedsInput).says("only take it in the form")
	dana.answer(`{"passphrase":"x"}`).card()
	dana.say("passphrase: " + passphrase).fails(core.CodeInvalidInput)
	if len(s.seen) > 0 {
		t.Errorf("the model saw %+v", s.seen)
	}
}

func (p person) connect(token string) answer {
	p.t.Helper()
	return p.must(p.Connect(p.t.Context(), core.CredentialRequest{Caller: p.caller, API: "mine", Token: token}))
}

func TestPersonalTokenIsAskedForUsedRotatedAndDeleted(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	dana := f.user("dana")
	if asked := dana.invoke("my_notes", `{}`).fails(core.CodeNotConnected); asked.Connect != "mine" {
		t.Fatalf("%+v", asked.Result)
	}
	dana.say(ownToken).fails(core.CodeInvalidInput).says("never take a token")
	dana.connect("wrong-token").fails(core.CodeNotConnected).says("Connect it again")
	if notes := dana.connect(" " + ownToken + "\n").is(core.StatusCompleted).says("Holiday"); !notes.Private {
		t.Error("a personal result is not private")
	}
	f.user("eve").invoke("my_notes", `{}`).fails(core.CodeNotConnected)

	newKey := keyring.Generate()
	f.replica(func(f *fixture) { f.options.CredentialKeys = newKey + "," + f.options.CredentialKeys })
	dana = f.replica(func(f *fixture) { f.options.CredentialKeys = newKey }).user("dana")
	dana.invoke("my_notes", `{}`).is(core.StatusCompleted)
	dana.must(dana.Disconnect(t.Context(), core.CredentialRequest{Caller: dana.caller, API: "mine"}))
	dana.invoke("my_notes", `{}`).fails(core.CodeNotConnected)

	f.options.CredentialKeys = ""
	if _, err := core.New(t.Context(), f.options); err == nil || !strings.Contains(err.Error(), "BOT_CREDENTIAL_KEYS") {
		t.Errorf("without a key: %v", err)
	}
}

func TestDatabaseAndLogHoldNoSecret(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	var log bytes.Buffer
	f := newFixture(t, onPostgres(t, url), func(f *fixture) {
		f.options.Logger = slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	})
	events := 0
	dana := func() person {
		events++
		return f.slack("U_DANA").with(func(c *core.Caller) { c.RequestID, c.ReplyTo = fmt.Sprint(events), "event" })
	}
	dana().connect(ownToken)
	dana().invoke("my_notes", `{}`).is(core.StatusCompleted)
	dana().approve(dana().pick(dana().invoke("charge_card", `{"email":"kim@example.com"}`).menu(), "Mouse").card())
	f.api.set(func(a *shopAPI) { a.writeStatus = http.StatusBadGateway })
	dana().approve(dana().invoke("set_flag", `{"percent":20,"passphrase":"`+passphrase+`"}`).card())
	dana().invoke("set_flag", `{"passphrase":"`+passphrase+`"}`).is(core.StatusNeedsInput)

	dump := dumpTables(t, url)
	if !strings.Contains(dump, hex.EncodeToString([]byte("Mouse, 40 EUR"))) {
		t.Fatal("the dump lacks the audit trail, so it proves nothing")
	}
	for _, secret := range []string{ownToken, shopToken, passphrase, cardNumber, "Holiday"} {
		wantNone(t, "the database or the log", dump+log.String(), secret, hex.EncodeToString([]byte(secret)))
	}
}

func dumpTables(t *testing.T, url string) string {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	column := func(query string) []string {
		rows, queryErr := conn.Query(t.Context(), query)
		texts, err := pgx.CollectRows(rows, pgx.RowTo[string])
		if err := errors.Join(queryErr, err); err != nil {
			t.Fatal(err)
		}
		return texts
	}
	var dump []string
	for _, table := range column(`SELECT quote_ident(tablename) FROM pg_tables WHERE schemaname = current_schema()`) {
		dump = append(dump, column(`SELECT t::text FROM `+table+` t`)...)
	}
	return strings.Join(dump, "\n")
}
