package compat

import (
	"encoding/base64"
	"encoding/json"
	"flag"
	"io"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/audit"
	"github.com/countersign-bot/countersign/internal/backend"
	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
	"github.com/countersign-bot/countersign/store/postgres"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

var record = flag.String("record", "", "the folder in which to record this release's databases, such as testdata/v2")

// Neither protects anything but the recorded databases.
const (
	recordingKey = "cmVjb3JkZWQtZGF0YWJhc2VzLW9ubHktMzItYnl0ZXM="
	danasToken   = "recorded-personal-token"
)

// recording is what the release that stored a database said of it.
type recording struct {
	Pending, Unknown *core.Confirmation
	// Write is what that release would have sent for Pending.
	Write       string
	AuditEvents int
}

// shop is the API, with no network: its address is part of each card.
type shop struct {
	status   int
	reads    int
	requests []string
}

func (s *shop) RoundTrip(request *http.Request) (*http.Response, error) {
	answer := &http.Response{StatusCode: s.status, Header: http.Header{}, Request: request, Body: http.NoBody}
	switch {
	case request.Header.Get("Authorization") != "Bearer "+danasToken:
		answer.StatusCode = http.StatusUnauthorized
	case request.Method == http.MethodGet:
		s.reads++
		answer.StatusCode = http.StatusOK
		answer.Body = io.NopCloser(strings.NewReader(`[{"id":9007199254740993,"product":"Keyboard","card_number":"4111"},{"id":2,"product":"Mouse"}]`))
	default:
		body, _ := io.ReadAll(request.Body)
		s.requests = append(s.requests, request.URL.String()+" "+request.Header.Get("Idempotency-Key")+" "+string(body))
	}
	return answer, nil
}

func openEngine(t *testing.T, folder, url string, api http.RoundTripper) *core.Engine {
	t.Helper()
	compiled, err := config.Load(filepath.Join(folder, "bot.yaml"), config.Options{LookupEnv: func(name string) (string, bool) {
		return "whsec_" + base64.StdEncoding.EncodeToString([]byte("only for recordings: "+name)), true
	}})
	check(t, err)
	store, err := postgres.Open(t.Context(), url, postgres.Options{})
	check(t, err)
	t.Cleanup(func() { _ = store.Close() })
	engine, err := core.New(t.Context(), core.Options{
		Catalog: compiled, Store: store, CredentialKeys: recordingKey, Transport: api, Logger: slog.New(slog.DiscardHandler),
	})
	check(t, err)
	return engine
}

func user(name string) core.Caller {
	return core.Caller{Platform: "http", User: name, Channel: "support"}
}

func expecting(t *testing.T, want core.Status) func(core.Result, error) core.Result {
	return func(result core.Result, err error) core.Result {
		t.Helper()
		if check(t, err); result.Status != want {
			t.Fatalf("status %s, want %s: %s", result.Status, want, result.Text)
		}
		return result
	}
}

func TestReleasedDatabasesOpenWhole(t *testing.T) {
	t.Parallel()
	dumps, _ := filepath.Glob("testdata/*/database.sql")
	if len(dumps) == 0 {
		t.Fatal("no recorded database was found")
	}
	for _, dump := range dumps {
		t.Run(filepath.Dir(dump), func(t *testing.T) {
			ctx, url, api := t.Context(), restore(t, filepath.Dir(dump)), &shop{status: http.StatusOK}
			var then recording
			check(t, json.Unmarshal([]byte(read(t, filepath.Join(filepath.Dir(dump), "recording.json"))), &then))
			engine := openEngine(t, filepath.Dir(dump), url, api)
			waits, completes := expecting(t, core.StatusNeedsConfirmation), expecting(t, core.StatusCompleted)

			if events := verifiedEvents(t, engine); events != then.AuditEvents {
				t.Errorf("%d audit events, and %d were stored", events, then.AuditEvents)
			}
			card := waits(engine.Confirmation(ctx, core.ConfirmationRequest{Confirmation: then.Pending.ID})).Confirmation
			if card.Hash != then.Pending.Hash || card.Summary != then.Pending.Summary || card.Request.Body != then.Pending.Request.Body || len(card.ApprovedBy) != 1 {
				t.Errorf("the card is %+v, and was %+v", card, then.Pending)
			}
			// The session's context, its remembered pick and its fact all go into a new card.
			next := waits(engine.Invoke(ctx, core.InvokeRequest{Caller: user("dana"), Tool: "refund_order", Args: map[string]any{"amount": 1}}))
			if next.Confirmation.Request.URL != then.Pending.Request.URL || api.reads > 0 {
				t.Errorf("after %d lookups: %+v", api.reads, next.Confirmation)
			}
			completes(engine.Confirm(ctx, core.ConfirmRequest{Caller: user("finn"), Confirmation: card.ID}))
			if len(api.requests) != 1 || api.requests[0] != then.Write {
				t.Errorf("sent %q, want %q", api.requests, then.Write)
			}
			completes(engine.Settle(ctx, core.SettleRequest{Caller: user("dana"), Confirmation: then.Unknown.ID, Outcome: core.StateFailed}))
			verifiedEvents(t, engine)
		})
	}
}

func verifiedEvents(t *testing.T, engine *core.Engine) int {
	t.Helper()
	parts := backend.Of(engine)
	report, err := audit.Verify(t.Context(), parts.Store, parts.Keys, audit.Anchor{})
	if check(t, err); len(report.Faults)+len(report.Breaks)+report.Vouched > 0 {
		t.Errorf("the trail is not intact: %+v", report)
	}
	return report.Events
}

func current(t *testing.T, engine *core.Engine, card *core.Confirmation) *core.Confirmation {
	t.Helper()
	result, err := engine.Confirmation(t.Context(), core.ConfirmationRequest{Confirmation: card.ID})
	check(t, err)
	return result.Confirmation
}

// recordIn returns the folder for one part of the recording. A new one gets the configuration of the latest release.
func recordIn(t *testing.T, part string) string {
	if *record == "" {
		t.Skip("it runs once for each release that changes a stored format, with -record")
	}
	folder := filepath.Join(*record, part)
	own := filepath.Join(folder, "bot.yaml")
	if _, err := os.Stat(own); err != nil {
		earlier, _ := filepath.Glob(filepath.Join("testdata", "v*", part, "bot.yaml"))
		check(t, os.MkdirAll(folder, 0o750))
		check(t, os.WriteFile(own, []byte(read(t, earlier[len(earlier)-1])), 0o600))
	}
	return folder
}

func TestRecordThisRelease(t *testing.T) {
	ctx, folder, url, api := t.Context(), recordIn(t, "."), pgtest.URL(t), &shop{status: http.StatusBadGateway}
	engine, dana := openEngine(t, folder, url, api), user("dana")
	dana.Context = map[string]any{"tenant": "acme"}
	waits := expecting(t, core.StatusNeedsConfirmation)
	refund := func(amount string) (core.Result, error) {
		return engine.Invoke(ctx, core.InvokeRequest{Caller: dana, Tool: "refund_order", Typed: map[string]string{"amount": amount, "pin": "recorded-pin"}})
	}
	var now recording
	expecting(t, core.StatusCompleted)(engine.Connect(ctx, core.CredentialRequest{Caller: dana, API: "shop", Token: danasToken}))
	menu := expecting(t, core.StatusNeedsSelection)(refund("5")).Selection
	small := waits(engine.Select(ctx, core.SelectRequest{Caller: dana, Selection: menu.ID, Option: menu.Options[0].ID})).Confirmation
	now.Unknown = expecting(t, core.StatusUnknown)(engine.Confirm(ctx, core.ConfirmRequest{Caller: dana, Confirmation: small.ID})).Confirmation
	now.Pending = waits(engine.Confirm(ctx, core.ConfirmRequest{Caller: user("fay"), Confirmation: waits(refund("600.50")).Confirmation.ID})).Confirmation
	now.AuditEvents = verifiedEvents(t, engine)

	dump(t, url, folder)

	api.status = http.StatusOK
	expecting(t, core.StatusCompleted)(engine.Confirm(ctx, core.ConfirmRequest{Caller: user("finn"), Confirmation: now.Pending.ID}))
	now.Write = api.requests[1]
	keep(t, folder, now)
}

func dump(t *testing.T, url, folder string) {
	t.Helper()
	sql, err := exec.CommandContext(t.Context(), "pg_dump", "--inserts", "--no-owner", "--no-privileges", "--no-comments", url).Output()
	check(t, err)
	commentsAndPsqlCommands := regexp.MustCompile(`(?m)^(--.*|\\.*|)\n`)
	check(t, os.WriteFile(filepath.Join(folder, "database.sql"), commentsAndPsqlCommands.ReplaceAll(sql, nil), 0o600))
}

// restore loads a folder's dump into a new database, and returns its URL.
func restore(t *testing.T, folder string) string {
	t.Helper()
	url := pgtest.URL(t)
	conn, err := pgx.Connect(t.Context(), url)
	check(t, err)
	_, err = conn.Exec(t.Context(), read(t, filepath.Join(folder, "database.sql")))
	check(t, err)
	// The dump stands for a database that is upgraded where it is, which is no restore.
	_, err = conn.Exec(t.Context(), `DO $$ BEGIN UPDATE public.bot SET location = ''; EXCEPTION WHEN undefined_table THEN END $$`)
	check(t, err)
	check(t, conn.Close(t.Context()))
	return url
}

func keep[T recording | outcomes | work](t *testing.T, folder string, said T) {
	t.Helper()
	encoded, err := json.MarshalIndent(said, "", "  ")
	check(t, err)
	check(t, os.WriteFile(filepath.Join(folder, "recording.json"), append(encoded, '\n'), 0o600))
}
