package audit

// Kinds lists every kind of event, for a subscription to choose from. docs/audit.md says what each means.
func Kinds() []string {
	kinds := []string{
		"requested", "approved", "overridden", "escalated", "vote_dropped", "edited", "revealed", "replaced",
		"scheduled", "rejected", "cancelled", "expired", "superseded", "withdrawn", "ended_early", "undone",
		"step_skipped", "undo_skipped", "undo_requested", "undo_scheduled", "undo_not_sent", "undo_taken_over",
	}
	for _, ofRequest := range []string{"executing", "accepted", "succeeded", "failed", "unknown", "late_answer"} {
		kinds = append(kinds, ofRequest, "step_"+ofRequest, "undo_"+ofRequest)
	}
	return kinds
}
