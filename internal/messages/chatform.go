package messages

// Any form in chat.
var (
	FormUntitled      = fixed("form.untitled", "Details")
	FormUntitledField = fixed("form.untitled_field", "Value")
	FormTakes         = with1[string]("form.takes", "Takes {wants}.")
	FormBlankKeeps    = fixed("form.blank_keeps", "Leave blank to keep the current value.")
	FormFieldNeeded   = with1[string]("form.field_needed", "{field} is needed.")
	FormPageSaved     = with3[string, int, int]("form.page_saved", "{title}: page {page} of {pages} is saved.")
	FormGoOn          = fixed("form.go_on", "Go on in this private form.")
	FormClosed        = fixed("form.closed", "That form is closed. Please start again.")
	FormNotYours      = fixed("form.not_yours", "That form is for someone else.")
)

// The forms that belong to no tool.
var (
	FormRejectTitle         = fixed("form.reject_title", "Reject with reason")
	FormOverrideTitle       = fixed("form.override_title", "Override the approval")
	FormOverrideHint        = fixed("form.override_hint", "The approvers are told, and it is audited.")
	FormOverrideDestructive = fixed("form.override_destructive", "Reason. This is destructive")
	FormReasonField         = fixed("form.reason_field", "Reason")
	FormReasonHint          = fixed("form.reason_hint", "Everyone who sees the card can read it.")
	FormSearchTitle         = fixed("form.search_title", "Search")
	FormQueryField          = fixed("form.query_field", "Search for")
	FormQueryHint           = fixed("form.query_hint", "Leave blank to list everything.")
	FormConnectTitle        = with1[string]("form.connect_title", "Connect {api}")
	FormAPIField            = fixed("form.api_field", "API")
	FormTokenField          = fixed("form.token_field", "Token")
	FormTokenHint           = fixed("form.token_hint", "Your own token. It is stored encrypted and never shown.")
)
