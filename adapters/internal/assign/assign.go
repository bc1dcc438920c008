// Package assign reads the "field=value ..." that follows a tool's name, alike in chat and in the console.
package assign

import (
	"regexp"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/core"
)

var (
	// assignment also matches quoted text, so that nothing inside quotes starts a new field.
	assignment = regexp.MustCompile(`"[^"]*"|“[^“”]*”|(?:^|\s)([^\s="“]+)\s*=`)
	// Phones and some desktops curl the quotes that people type.
	quoted = regexp.MustCompile(`^(?:"([^"]*)"|“([^“”]*)”)$`)
)

// Starts reports whether a line starts with a name and an equals sign.
func Starts(line string) bool {
	match := assignment.FindStringSubmatchIndex(line)
	return match != nil && match[2] == 0
}

// Field finds a form's field by its name, in any case.
func Field(form *core.Form, name string) (core.Field, bool) {
	i := slices.IndexFunc(form.Fields, func(f core.Field) bool { return f.Name == name })
	if i < 0 {
		i = slices.IndexFunc(form.Fields, func(f core.Field) bool { return strings.EqualFold(f.Name, name) })
	}
	if i < 0 {
		return core.Field{}, false
	}
	return form.Fields[i], true
}

// Read lets a value run until the next field's name. It is nil unless the line starts with one.
func Read(form *core.Form, line string) map[string]string {
	typed, end := map[string]string{}, len(line)
	for _, match := range slices.Backward(assignment.FindAllStringSubmatchIndex(line, -1)) {
		if match[2] < 0 {
			continue
		}
		if field, ok := Field(form, line[match[2]:match[3]]); ok {
			typed[field.Name], end = quoted.ReplaceAllString(strings.TrimSpace(line[match[1]:end]), "$1$2"), match[0]
		}
	}
	if end > 0 || len(typed) == 0 {
		return nil
	}
	return typed
}

// Sensitive finds a field among those given that must not be typed where it stays on show.
func Sensitive(form *core.Form, typed map[string]string) (core.Field, bool) {
	for _, field := range form.Fields {
		if _, given := typed[field.Name]; given && field.Sensitive {
			return field, true
		}
	}
	return core.Field{}, false
}
