//go:build linux

package e2e

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

// stored is what the database says of one confirmation.
type stored struct{ Ticket, Phase, LastEvent string }

var cardWords = map[string]string{
	"pending": "Waiting for approval", "succeeded": "Done", "failed": "Failed", "unknown": "Outcome unknown", "rejected": "Rejected",
}

var endings = map[string][]string{
	"":        {"pending"},
	"Reject":  {"pending", "rejected"},
	"Approve": {"pending", "succeeded", "failed", "unknown"},
	both:      {"pending", "succeeded", "failed", "unknown", "rejected"},
}

func (s *storm) verify(ctx context.Context, operations []*operation) {
	rows := must(s.db.Query(ctx, `
		SELECT substr(convert_from(first.detail, 'UTF8')::json->>'summary', length('Ticket ') + 1), phase,
		       (SELECT kind FROM audit_events WHERE confirmation_id = id AND kind <> 'late_answer' ORDER BY seq DESC LIMIT 1)
		FROM confirmation_statuses JOIN audit_events first ON confirmation_id = id AND seq = 1
		WHERE id IN (SELECT id FROM confirmations WHERE tool = 'create_ticket')`))(s.t)
	byTicket, phases := map[string][]stored{}, map[string]int{}
	for _, c := range must(pgx.CollectRows(rows, pgx.RowToStructByPos[stored]))(s.t) {
		byTicket[c.Ticket] = append(byTicket[c.Ticket], c)
		phases[c.Phase]++
	}
	for _, op := range operations {
		if fault := s.fault(op, byTicket[op.ticket]); fault != "" {
			s.t.Errorf("ticket %s by %s (%s × %d): %s; stored: %v", op.ticket, op.surface, op.decision, op.clicks, fault, byTicket[op.ticket])
		}
	}
	_, writes := s.api.counts()
	s.t.Logf("%d operations, %d kills, %d restarts of Postgres, %d API faults, %d sessions on Discord: %d writes, and the confirmations %v",
		len(operations), s.kills.Load(), s.restarts.Load(), s.apiFaults.Load(), s.discord.Gateway().Identifies, writes, phases)
	if phases["succeeded"] < len(operations)/4 || phases["unknown"] == 0 {
		s.t.Error("too little happened to prove anything")
	}
}

func (s *storm) verifyAudit() {
	if output, err := botCommand(s.t, []string{"DATABASE_URL=" + s.postgres.URL}, "audit", "verify").CombinedOutput(); err != nil {
		s.t.Errorf("bot audit verify: %v\n%s", err, output)
	}
}

// fault names the first promise that one operation shows to be broken.
func (s *storm) fault(op *operation, confirmations []stored) string {
	writes := s.api.count(op.ticket)
	switch {
	case writes > 1:
		return "the write arrived twice"
	case writes == 1 && !op.approved.Load():
		return "the write arrived unapproved"
	case len(confirmations) > 1:
		return "one message made two confirmations"
	case len(confirmations) == 0 && (op.asked.Load() || writes > 0):
		return "an acknowledged message has no confirmation"
	case len(confirmations) == 0:
		return ""
	}
	c := confirmations[0]
	switch {
	case !slices.Contains(endings[op.decision], c.Phase):
		return "it ended in a way that nobody chose"
	case c.Phase == "pending" && op.decided.Load():
		return "an acknowledged click did nothing"
	case c.Phase != "unknown" && (c.Phase == "succeeded") != (writes == 1):
		return "the outcome is not what the API saw"
	case c.LastEvent != strings.Replace(c.Phase, "pending", "requested", 1):
		return "the audit trail ends elsewhere"
	case op.thread == nil:
		return ""
	}
	cards := slices.DeleteFunc(op.thread.posts(), func(v view) bool { return !saying("/tickets")(v) })
	if len(cards) != 1 {
		return "it does not have exactly one card"
	}
	if !saying(cardWords[c.Phase])(cards[0]) || pending(cards[0]) != (c.Phase == "pending") {
		return "its card disagrees: " + cards[0].text
	}
	return ""
}
