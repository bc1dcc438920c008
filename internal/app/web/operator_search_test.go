package web_test

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/app/web/operator"
	"github.com/countersign-bot/countersign/internal/backend"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
	"github.com/countersign-bot/countersign/store/postgres"
)

func TestOperatorSearchMatchesWholeDecodedValues(t *testing.T) {
	t.Parallel()
	b, ids := postgresBranch(t), map[string]string{}
	for _, text := range []string{
		"ada@example.com", "nada@example.com", "ada@example.com.au", "x.ada@example.com", "o'ada@example.com", "Write to ada@example.com.",
		`C:\dir`, `C:\dir\sub`, "علي محمد", "محمد علي", "Zoe\u0308", "order 4200", "4200.50", "14200", "4200,000", "退款给kim@example.com",
	} {
		ids[text] = b.ask("sam", "note", values{"text": text})
	}
	form := b.ask("sam", "post_form", values{"text": "zoe+1@example.com"})
	b.finds("q=ADA@example.com", ids["ada@example.com"], ids["Write to ada@example.com."])
	b.finds("q=ada@example.com.&match=part", ids["ada@example.com.au"], ids["Write to ada@example.com."])
	b.finds("q=zoe+1@example.com", form)
	b.finds("q=1@example.com")
	b.finds(`q=C:\dir`, ids[`C:\dir`])
	b.finds(`q="محمد علي"`, ids["محمد علي"])
	b.finds("q=محمد علي", ids["محمد علي"], ids["علي محمد"])
	b.finds("q=zoë", ids["Zoe\u0308"])
	b.finds("q=4200", ids["order 4200"])
	b.finds("q=kim@example.com", ids["退款给kim@example.com"])
	b.reads("/ops/audit", "text nada@example.com")
	b.reads("/ops/", "text ada@example.com.au")
	b.reads("/ops/audit?q=nada", "No request matches. Match any part of a value")
	b.reads("/ops/confirmations/"+form, "text=zoe%2B1%40example.com text zoe+1@example.com")
}

func TestOperatorSearchReadsWhatEarlierReleasesStored(t *testing.T) {
	t.Parallel()
	for _, release := range []string{"v1", "v2"} {
		folder, url := filepath.Join("../../../compat/testdata", release), pgtest.URL(t)
		dump, err := os.ReadFile(filepath.Join(folder, "database.sql"))
		must(t, err)
		pgtest.Exec(t, url, string(dump))
		pgtest.Exec(t, url, `DO $$ BEGIN UPDATE public.bot SET location = ''; EXCEPTION WHEN undefined_table THEN END $$`)
		compiled, err := config.Load(filepath.Join(folder, "bot.yaml"), config.Options{})
		must(t, err)
		store, err := postgres.Open(t.Context(), url, postgres.Options{Logger: quiet(t)})
		must(t, err)
		t.Cleanup(func() { must(t, store.Close()) })
		engine, err := core.New(t.Context(), core.Options{
			Catalog: compiled, Store: store, CredentialKeys: "cmVjb3JkZWQtZGF0YWJhc2VzLW9ubHktMzItYnl0ZXM=", Logger: slog.New(slog.DiscardHandler),
		})
		must(t, err)
		o := office{desk: desk{t, engine, operator.Handler(engine, operator.Options{Token: "secret", Logger: quiet(t)})}}
		pending, _ := o.list("/ops/audit?person=fay")
		if len(pending) != 1 {
			t.Fatalf("%s: fay acted on %q", release, pending)
		}
		o.finds("q=600.50 9007199254740993", pending...)
		o.finds("q=recorded-pin&match=part")
		o.reads("/ops/audit", "amount 600.50")
		o.reads("/ops/", "for 1 from finance")
		o.omits("/ops/", "will not be sent", "no longer counts", "could not be checked")
	}
}

// stored adds a chain as a release wrote it that kept no arguments, and masked no path.
func (b branch) stored(id string, request core.Request) {
	b.t.Helper()
	must(b.t, backend.Of(b.engine).Store.Commit(b.t.Context(), state.Change{Audit: []state.AuditEvent{{
		Confirmation: state.ConfirmationID(id), Seq: 1, At: time.Now(), Kind: "requested", Tool: "retired", Actor: "http:user:sam",
		Detail: jsonvalue.Encode(values{"summary": "Old", "request": request}),
	}}}))
}

func TestOperatorSearchDecodesARequestThatHasNoArguments(t *testing.T) {
	t.Parallel()
	b := newBranch(t)
	b.stored("form", core.Request{
		URL: b.api + "/a%20b?to=kim%40example.com", Body: "to=zoe%40example.com", Headers: map[string]string{"Content-Type": "application/x-www-form-urlencoded"},
	})
	b.stored("json", core.Request{URL: b.api + "/files", Body: `{"in": [{"dir": "C:\\dir", "by": "\u0644\u064a\u0644\u0649"}]}`})
	b.finds(`q=zoe@example.com kim@example.com "/a b"`, "form")
	b.finds(`q=C:\dir ليلى`, "json")
	b.finds("tool=retired", "form", "json")
	b.reads("/ops/audit", `in.dir C:\dir`, "to zoe@example.com")
}

func TestOperatorSearchByPersonAndTool(t *testing.T) {
	t.Parallel()
	b := newBranch(t)
	sam := b.ask("sam", "pay", values{"to": "kim", "amount": 600}, "fay")
	samantha := b.ask("samantha", "note", values{"text": "x"})
	plan := b.ask("noor", "two_notes", values{"text": "x"})
	b.finds("person=FAY", sam)
	b.finds("person=slack:user:U02")
	b.finds("person=sam", sam)
	b.finds("person=sam&match=part", sam, samantha)
	b.finds("tool=PAY", sam)
	b.finds("tool=leave a Memo", samantha, plan)
	b.reads("/ops/audit?tool=two_note", `No tool has that name or title; did you mean "two_notes"?`)
	b.reads("/ops/audit?tool=list_cards", "the trail keeps no reads")
	b.reads("/ops/audit?from=2026-04-23&to=2026-04-22", "From is after To")
}

func TestOperatorSearchByDay(t *testing.T) {
	t.Parallel()
	b := newBranch(t)
	old := b.ask("sam", "pay", values{"to": "kim", "amount": 5})
	// In Cairo, 23:59 on 23 April was followed by 01:00 on the 24th.
	b.ahead.Add(int64(35*time.Hour + 30*time.Minute))
	thursday := b.ask("sam", "note", values{"text": "23:30"})
	b.ahead.Add(int64(time.Hour))
	friday := []string{b.ask("sam", "note", values{"text": "01:30"})}
	b.ahead.Add(int64(22 * time.Hour))
	for i := range 51 {
		friday = append(friday, b.ask("sam", "note", values{"text": fmt.Sprint("23:30 ", i)}))
	}
	b.finds("from=2026-04-23&to=2026-04-23", thursday)
	b.finds("from=2026-04-24&to=2026-04-24", friday...)
	b.finds("to=2026-04-23", old, thursday)

	b.approve(old, "sam")
	b.finds("from=2026-04-24&to=2026-04-24", append(friday, old)...)
	b.finds("from=2026-04-23&to=2026-04-23", thursday)
	b.reads("/ops/audit?from=2026-04-24&q=kim", "Approved 24 Apr 2026, 23:30")
	b.reads("/ops/audit?to=2026-04-22", "Done")
}
