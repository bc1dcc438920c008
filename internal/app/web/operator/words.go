package operator

import (
	"cmp"
	"time"

	"github.com/countersign-bot/countersign/internal/visible"
)

// mostShown bounds one value on a page, in characters. `bot audit export` has all of it.
const mostShown = 20000

func shown(text string) string { return visible.Text(visible.Cut(text, mostShown)) }

// kinds are the states of a confirmation or a step, the other kinds of audit event, and a tool's effects.
var kinds = map[string]struct{ words, tone string }{
	"pending":      {"Waiting", "waiting"},
	"scheduled":    {"Scheduled", "waiting"},
	"executing":    {"Sending", "waiting"},
	"accepted":     {"Accepted by the API", "waiting"},
	"succeeded":    {"Done", "success"},
	"failed":       {"Failed", "danger"},
	"unknown":      {"Outcome unknown", "warning"},
	"rejected":     {"Rejected", ""},
	"cancelled":    {"Cancelled", ""},
	"expired":      {"Expired", ""},
	"superseded":   {"Superseded", ""},
	"requested":    {"Requested", ""},
	"approved":     {"Approved", "waiting"},
	"overridden":   {"Overridden", "warning"},
	"escalated":    {"Escalated", "waiting"},
	"vote_dropped": {"Approval dropped", "warning"},
	"edited":       {"Edited", ""},
	"revealed":     {"Secrets revealed", "warning"},
	"replaced":     {"Tried again", ""},
	"late_answer":  {"Late answer from the API", "warning"},
	"waiting":      {"Waiting", ""},
	"skipped":      {"Skipped", ""},
	"undone":       {"Undone", ""},
	"withdrawn":    {"Withdrawn", ""},
	"ended_early":  {"Ended early", ""},
	"taken_over":   {"Taken over by a later grant", ""},
	"read":         {"Read", ""},
	"write":        {"Write", "waiting"},
	"destructive":  {"Destructive", "danger"},
	"gate":         {"Gate", "waiting"},
	"done":         {"done", ""},
	"not_sent":     {"not sent", "warning"},
}

func words(kind string) string { return cmp.Or(kinds[kind].words, kind) }

func tone(kind string) string { return kinds[kind].tone }

func when(zone *time.Location, t time.Time) string { return t.In(zone).Format("2 Jan 2006, 15:04:05") }
