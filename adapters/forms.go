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

func (l layout) reasonForm() core.Form {
	reason := l.textField(reasonField, messages.FormReasonField, messages.FormReasonHint)
	reason.MaxLength = 500
	return core.Form{Title: l.say(messages.FormRejectTitle), Fields: []core.Field{reason}}
}

func (l layout) overrideForm(destructive bool) core.Form {
	title := messages.FormReasonField
	if destructive {
		title = messages.FormOverrideDestructive
	}
	reason := l.textField(reasonField, title, messages.FormOverrideHint)
	reason.MaxLength, reason.Required = 500, true
	return core.Form{Title: l.say(messages.FormOverrideTitle), Fields: []core.Field{reason}}
}

func (l layout) searchForm(current string) core.Form {
	query := l.textField(queryField, messages.FormQueryField, messages.FormQueryHint)
	query.MaxLength, query.Value = 100, current
	return core.Form{Title: l.say(messages.FormSearchTitle), Fields: []core.Field{query}}
}

// connectForm asks which of the APIs is meant, unless api says.
func (l layout) connectForm(api string, apis []string) core.Form {
	form := core.Form{Title: l.say(messages.FormConnectTitle(api))}
	if api == "" {
		form.Fields = []core.Field{{
			Name: apiField, Title: l.say(messages.FormAPIField), Kind: core.FieldEnum, Required: true,
			Choices: apis, Wants: l.say(messages.Or(messages.Texts(apis)...)),
		}}
	}
	token := l.textField(tokenField, messages.FormTokenField, messages.FormTokenHint)
	token.Required, token.Sensitive = true, true
	form.Fields = append(form.Fields, token)
	return form
}

func (l layout) textField(name string, title, hint messages.Message) core.Field {
	return core.Field{Name: name, Title: l.say(title), Description: l.say(hint), Kind: core.FieldText}
}
