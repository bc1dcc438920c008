package messages

// The buttons of a card. Every button's label has at most 30 characters.
var (
	ButtonApprove          = fixed("button.approve", "Approve")
	ButtonApproveAnyway    = fixed("button.approve_anyway", "Yes, approve")
	ButtonReject           = fixed("button.reject", "Reject")
	ButtonRejectWithReason = fixed("button.reject_with_reason", "Reject with reason")
	ButtonEdit             = fixed("button.edit", "Edit")
	ButtonWithdraw         = fixed("button.withdraw", "Withdraw")
	ButtonOverride         = fixed("button.override", "Override")
	ButtonShowCard         = fixed("button.show_card", "Show the card")
	ButtonShowAll          = fixed("button.show_all", "Show them")
	ButtonReveal           = fixed("button.reveal", "Reveal")
	ButtonHappened         = fixed("button.happened", "It happened")
	ButtonDidNotHappen     = fixed("button.did_not_happen", "It did not")
	ButtonRetry            = fixed("button.retry", "Try again")
	ButtonUndo             = fixed("button.undo", "Undo")
	ButtonEndNow           = fixed("button.end_now", "End now")
	ButtonFullRequest      = fixed("button.full_request", "Full request")
	ButtonReadOn           = fixed("button.read_on", "Read on")
)

// The buttons that settle an undo or a step.
var (
	ButtonUndoHappened     = fixed("button.undo_happened", "The undo happened")
	ButtonUndoDidNot       = fixed("button.undo_did_not", "The undo did not")
	ButtonStepHappened     = with1[int]("button.step_happened", "Step {number} happened")
	ButtonStepDidNot       = with1[int]("button.step_did_not", "Step {number} did not")
	ButtonStepUndoHappened = with1[int]("button.step_undo_happened", "Undo of step {number} happened")
	ButtonStepUndoDidNot   = with1[int]("button.step_undo_did_not", "Undo of step {number} did not")
)

// The buttons of menus, questions and forms. One that sends or closes a form has at most 24 characters.
var (
	ButtonPrevious = fixed("button.previous", "Previous")
	ButtonNext     = fixed("button.next", "Next")
	ButtonMore     = fixed("button.more", "More")
	ButtonCSV      = fixed("button.csv", "CSV")
	ButtonAll      = with1[int]("button.all", "The {count} that matches", "All {count} that match")
	ButtonSearch   = fixed("button.search", "Search")
	ButtonBack     = fixed("button.back", "Back")
	ButtonCancel   = fixed("button.cancel", "Cancel")
	ButtonOpenForm = fixed("button.open_form", "Open form")
	ButtonNextPage = fixed("button.next_page", "Next page")
	ButtonCorrect  = fixed("button.correct", "Correct it")
	ButtonContinue = fixed("button.continue", "Continue")
	ButtonSave     = fixed("button.save", "Save")
	ButtonConnect  = fixed("button.connect", "Connect")
)
