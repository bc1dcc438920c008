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
	ButtonFullRequest      = fixed("button.full_request", "Full request")
	ButtonReadOn           = fixed("button.read_on", "Read on")
)

// The buttons of menus, questions and forms. One that sends or closes a form has at most 24 characters.
var (
	ButtonPrevious = fixed("button.previous", "Previous")
	ButtonNext     = fixed("button.next", "Next")
	ButtonMore     = fixed("button.more", "More")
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
