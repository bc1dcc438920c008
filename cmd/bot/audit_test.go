package main

import (
	"encoding/csv"
	"strings"
	"sync"
	"testing"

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
		"--since 1h --tool refund_order": 6, "--since 30d --tool refund_order": 6, "--until 2001-01-01": 0,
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
