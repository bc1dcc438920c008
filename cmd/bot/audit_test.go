package main

import (
	"encoding/csv"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-bot/countersign/internal/app/shop"
)

func TestAuditExportFilters(t *testing.T) {
	t.Parallel()
	p := shopPlace(t, shop.New(shopToken))
	r := p.run()
	r.call(200, "POST", "/v1/confirm", press("sam", r.card("sam", "1")))
	r.call(200, "POST", "/v1/reject", `{"user":"fay","name":"=1+1","confirmation":"`+r.card("kim", "600")+`"}`)
	for flags, want := range map[string]int{
		"": 6, "--person fay": 2, "--person http:user:sam": 4, "--person slack:user:sam": 0, "--tool cancel_order": 0,
		"--since 1h --tool refund_order": 6, "--until 2001-01-01": 0,
	} {
		if out, _ := p.bot(0, strings.Fields("audit export "+flags)...); strings.Count(out, "\n") != want {
			t.Errorf("%q: want %d events in:\n%s", flags, want, out)
		}
	}
	out, _ := p.bot(0, "audit", "export", "--format", "csv", "--person", "fay")
	rows, err := csv.NewReader(strings.NewReader(out)).ReadAll()
	if err != nil || len(rows) != 3 || rows[2][3] != "rejected" || rows[2][6] != "'=1+1" {
		t.Errorf("%v in:\n%s", err, out)
	}
}

func TestAuditVerifyFindsTampering(t *testing.T) {
	t.Parallel()
	p := shopPlace(t, shop.New(shopToken))
	r := p.run()
	conn, err := pgx.Connect(t.Context(), strings.TrimPrefix(p.env[len(p.env)-1], "DATABASE_URL="))
	must(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), "ALTER TABLE audit_events DISABLE TRIGGER append_only")
	must(t, err)
	r.card("sam", "1")
	out, _ := p.bot(0, "audit", "verify")
	contains(t, out, "1 event of 1 confirmation", "intact")

	const remove, ofCard = "DELETE FROM audit_events", " WHERE confirmation_id = $1"
	var wants []string
	for statement, problem := range map[string]string{
		"UPDATE audit_events SET actor = 'http:user:eve'" + ofCard + " AND seq = 2": "event 2 was altered",
		remove + ofCard + " AND seq = 1":                                            "event 1 was removed",
		remove + ofCard + " AND seq = 2":                                            "event 2 was removed",
		remove + ofCard + " AND seq = 4":                                            "only 3 of its 4 events",
		remove + ofCard:                                                             "only 0 of its 4 events",
	} {
		id := r.card("sam", "1")
		r.call(200, "POST", "/v1/confirm", press("sam", id))
		_, err := conn.Exec(t.Context(), statement, id)
		must(t, err)
		wants = append(wants, id+": "+problem)
	}
	out, said := p.bot(1, "audit", "verify")
	contains(t, out, wants...)
	contains(t, said, "broken in 5 confirmations")
}

func TestAuditVerifyRaisesNoAlarmWhileTheBotWrites(t *testing.T) {
	t.Parallel()
	p := shopPlace(t, shop.New(shopToken))
	r := p.run()
	id := r.card("sam", "1")
	done := make(chan struct{})
	var writer sync.WaitGroup
	defer writer.Wait()
	defer close(done)
	writer.Go(func() {
		for {
			select {
			case <-done:
				return
			default:
				// Each reveal appends an event.
				if status, text, err := r.send("POST", "/v1/reveal", press("sam", id)); status != 200 {
					t.Error(status, text, err)
					return
				}
			}
		}
	})
	for range 5 {
		p.bot(0, "audit", "verify")
	}
}
