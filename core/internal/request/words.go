package request

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/redact"
	"github.com/countersign-bot/countersign/internal/visible"
)

// maxMessage bounds an API's own error message, in characters.
const maxMessage = 300

// usualFields are where a refusal has its message if the tool does not say. RFC 9457 has the first.
var usualFields = []string{"detail", "errors"}

// warning is empty unless a 2xx has one of the common signs of a refusal.
func (s *sender) warning(body any) (warning messages.Message) {
	top, _ := body.(map[string]any)
	if errors, _ := top["errors"].([]any); top["ok"] == false || top["success"] == false || len(errors) > 0 {
		return s.withMessage(messages.LooksRefused, body, "error")
	}
	return warning
}

// withMessage ends a sentence with the API's own words: those that the tool declares, or else those in the usual and the further fields.
func (s *sender) withMessage(what messages.Message, body any, further ...string) messages.Message {
	declared := &s.Tool.Response
	body = redact.Masked(body, slices.Concat(declared.Private, s.Tool.Sensitive), expr.Mask)
	var message string
	if declared.Error == nil {
		top, _ := redact.WithoutCredentials(body, nil).(map[string]any)
		var texts []string
		for _, field := range slices.Concat(usualFields, further) {
			texts = append(texts, messagesIn(top[field])...)
		}
		message = joinMessages(texts)
	} else if body != nil {
		message, _ = declared.Error.Display(s.withBody(s.Public, body)) // Without words, the status stands alone.
		message = readable(message)
	}
	if message = visible.Line(redact.EchoesIn(redact.Text(message, s.secrets), s.sentSecrets()), maxMessage); message == "" {
		return messages.APISilent(what)
	}
	return messages.APISaid(what, message)
}

// readable gives the messages in a declared list or object in place of its JSON. Objects that have none stay as they are.
func readable(declared string) string {
	var value any
	if !strings.HasPrefix(declared, "[") && !strings.HasPrefix(declared, "{") || jsonvalue.Unmarshal([]byte(declared), &value) != nil {
		return declared
	}
	if texts := messagesIn(value); len(texts) > 0 || !strings.Contains(declared, `{"`) {
		return joinMessages(texts)
	}
	return declared
}

// messagesIn reads a text, an entry with a message, a list of those, or a mapping of fields to what is wrong with each.
func messagesIn(value any) []string {
	texts := entriesIn(value)
	fields, _ := value.(map[string]any)
	if len(texts) > 0 {
		return texts
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		faults := entriesIn(fields[name])
		if len(faults) == 0 {
			return nil
		}
		texts = append(texts, name+": "+strings.Join(faults, ", "))
	}
	return texts
}

func entriesIn(value any) (texts []string) {
	switch value := value.(type) {
	case string:
		if strings.TrimSpace(value) != "" {
			return []string{value}
		}
	case map[string]any:
		message, _ := value["message"].(string)
		detail, _ := value["detail"].(string)
		return entriesIn(cmp.Or(message, detail))
	case []any:
		for _, entry := range value {
			texts = append(texts, entriesIn(entry)...)
		}
	}
	return texts
}

func joinMessages(texts []string) string { return strings.Join(slices.Compact(texts), "; ") }

// sentSecrets went with the request besides its credential. They come in every form that an API could echo.
func (s *sender) sentSecrets() (forms []string) {
	secrets := slices.Concat(s.Masked, s.api.PathSecrets)
	if s.Env != nil {
		for _, name := range s.Tool.Sensitive {
			secrets = append(secrets, jsonvalue.Text(s.Env.Args[name]))
		}
	}
	for _, secret := range secrets {
		forms = append(forms, echoes(secret)...)
	}
	return forms
}
