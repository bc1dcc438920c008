package core

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
)

// sensitivePattern finds "NAME: …" for any sensitive field, up to the end of its line. It is nil if there is no such field.
func sensitivePattern(c *catalog.Catalog) *regexp.Regexp {
	var labels []string
	for _, tool := range c.Tools {
		for _, name := range tool.Sensitive {
			field, _ := tool.Input.Field(name)
			labels = append(labels, regexp.QuoteMeta(name), regexp.QuoteMeta(cmp.Or(field.Title, name)))
		}
	}
	if labels == nil {
		return nil
	}
	return regexp.MustCompile(`(?i)((?:^|[^\pL\pN])(?:` + strings.Join(slices.Compact(slices.Sorted(slices.Values(labels))), "|") + `)[ \t]*[:=][ \t]*)\S.*`)
}

// hideSensitive keeps a secret that was typed into a sentence from the model and the audit trail.
func (s *setup) hideSensitive(text string) string {
	if s.sensitive == nil {
		return text
	}
	return s.sensitive.ReplaceAllString(text, "${1}"+expr.Mask)
}

func refuseSensitive(tool *catalog.Tool, typed map[string]string) *refusal {
	for _, name := range tool.Sensitive {
		if _, given := typed[name]; given {
			field, _ := tool.Asked.Field(name)
			return refuse(CodeInvalidInput, "%s is sensitive, so I only take it in the form. If you typed it here, delete that message.", field.Title)
		}
	}
	return nil
}
