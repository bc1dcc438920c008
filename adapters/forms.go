package adapters

import (
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
)

// The fields of the forms that belong to no tool. Stored drafts hold these names.
const (
	reasonField = "reason"
	queryField  = "query"
	apiField    = "api"
	tokenField  = "token"
)

func reasonForm() core.Form {
	reason := textField(reasonField, messages.FormReasonField, messages.FormReasonHint)
	reason.MaxLength = 500
	return core.Form{Title: messages.FormRejectTitle.String(), Fields: []core.Field{reason}}
}

func overrideForm(destructive bool) core.Form {
	title := messages.FormReasonField
	if destructive {
		title = messages.FormOverrideDestructive
	}
	reason := textField(reasonField, title, messages.FormOverrideHint)
	reason.MaxLength, reason.Required = 500, true
	return core.Form{Title: messages.FormOverrideTitle.String(), Fields: []core.Field{reason}}
}

func searchForm(current string) core.Form {
	query := textField(queryField, messages.FormQueryField, messages.FormQueryHint)
	query.MaxLength, query.Value = 100, current
	return core.Form{Title: messages.FormSearchTitle.String(), Fields: []core.Field{query}}
}

// connectForm asks which of the APIs is meant, unless api says.
func connectForm(api string, apis []string) core.Form {
	form := core.Form{Title: messages.FormConnectTitle(api).String()}
	if api == "" {
		form.Fields = []core.Field{{
			Name: apiField, Title: messages.FormAPIField.String(), Kind: core.FieldEnum, Required: true,
			Choices: apis, Wants: messages.Or(messages.Texts(apis)...).String(),
		}}
	}
	token := textField(tokenField, messages.FormTokenField, messages.FormTokenHint)
	token.Required, token.Sensitive = true, true
	form.Fields = append(form.Fields, token)
	return form
}

func textField(name string, title, hint messages.Message) core.Field {
	return core.Field{Name: name, Title: title.String(), Description: hint.String(), Kind: core.FieldText}
}
