package slack

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
)

// errorsBudget is in characters, of which each takes six bytes at worst. Socket Mode drops an acknowledgement of 20 KB.
const errorsBudget = 3000

var (
	wholeNumber   = regexp.MustCompile(`^(-?\d+)?$`)
	decimalNumber = regexp.MustCompile(`^(-?\d+(\.\d+)?)?$`)
)

func renderForm(form adapters.Form) slack.ModalViewRequest {
	blocks := make([]slack.Block, len(form.Fields))
	for i, field := range form.Fields {
		blocks[i] = renderField(field, control(field, clip(form.Say(messages.SlackChoose.Key), limits.Label)))
	}
	// Many long menus can pass a view's size. Their values can still be typed.
	for i := len(blocks) - 1; i >= 0 && encodedSize(blocks) > maxViewBytes; i-- {
		blocks[i] = renderField(form.Fields[i], textBox(form.Fields[i]))
	}
	return slack.ModalViewRequest{
		Type: slack.VTModal, CallbackID: form.ID, Blocks: slack.Blocks{BlockSet: blocks},
		Title: plain(form.Title), Submit: plain(form.Submit), Close: plain(clip(form.Say(messages.ButtonCancel.Key), limits.FormTitle)),
	}
}

func renderField(field adapters.Field, element slack.BlockElement) slack.Block {
	return slack.NewInputBlock(field.ID, plain(field.Label), plain(field.Hint), element).WithOptional(!field.Required)
}

// control is Slack's own control for the field, if that can hold its value unchanged, and otherwise a text box.
func control(field adapters.Field, choose string) slack.BlockElement {
	switch {
	case len(field.Choices) > 0:
		return choiceMenu(field, plain(choose))
	case field.Kind == core.FieldInteger && wholeNumber.MatchString(field.Value),
		field.Kind == core.FieldNumber && decimalNumber.MatchString(field.Value):
		return slack.NewNumberInputBlockElement(nil, field.ID, field.Kind == core.FieldNumber).WithInitialValue(field.Value)
	case field.Kind == core.FieldDate:
		if _, err := time.Parse(time.DateOnly, field.Value); err == nil || field.Value == "" {
			return &slack.DatePickerBlockElement{Type: slack.METDatepicker, ActionID: field.ID, InitialDate: field.Value}
		}
	case field.Kind == core.FieldDateTime:
		if seconds, fits := pickerTime(field.Value); fits {
			return &slack.DateTimePickerBlockElement{Type: slack.METDatetimepicker, ActionID: field.ID, InitialDateTime: seconds}
		}
	}
	return textBox(field)
}

// pickerTime reports whether the picker would give the value back: whole minutes in UTC, as ten digits of seconds.
func pickerTime(value string) (seconds int64, fits bool) {
	at, err := time.Parse(time.RFC3339, value)
	if err != nil {
		return 0, value == ""
	}
	seconds = at.Truncate(time.Minute).Unix()
	return seconds, seconds >= 1e9 && seconds < 1e10 && controlState{DateTime: seconds}.text() == value
}

func textBox(field adapters.Field) slack.BlockElement {
	return &slack.PlainTextInputBlockElement{
		Type: slack.METPlainTextInput, ActionID: field.ID, InitialValue: field.Value, MaxLength: field.MaxLength,
		Multiline: field.Multiline || field.Kind == core.FieldList || strings.Contains(field.Value, "\n"),
	}
}

func choiceMenu(field adapters.Field, placeholder *slack.TextBlockObject) slack.BlockElement {
	var options, chosen []*slack.OptionBlockObject
	values := strings.Split(field.Value, "\n")
	for i, choice := range field.Choices {
		if slices.Contains(field.Choices[:i], choice) {
			continue
		}
		option := slack.NewOptionBlockObject(choice, plain(choice), nil)
		options = append(options, option)
		if slices.Contains(values, choice) {
			chosen = append(chosen, option)
		}
	}
	if field.Kind == core.FieldList {
		return slack.NewOptionsMultiSelectBlockElement(slack.MultiOptTypeStatic, placeholder, field.ID, options...).WithInitialOptions(chosen...)
	}
	menu := slack.NewOptionsSelectBlockElement(slack.OptTypeStatic, placeholder, field.ID, options...)
	if len(chosen) > 0 {
		menu.InitialOption = chosen[0]
	}
	return menu
}

func renderFieldErrors(byField map[string]string) *slack.ViewSubmissionResponse {
	if len(byField) == 0 {
		return nil
	}
	clipped := map[string]string{}
	for field, sentence := range byField {
		clipped[field] = clip(sentence, errorsBudget/len(byField))
	}
	return slack.NewErrorsViewSubmissionResponse(clipped)
}
