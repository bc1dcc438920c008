package route

import (
	"regexp"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/core/internal/retrieve"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/schema"
)

var (
	courtesy  = regexp.MustCompile(`(?i)(?:[\s,]+(?:please|pls|thanks|bitte|danke|من فضلك|شكرا)[.!]?)?[\s,;،]*$`)
	clauseEnd = regexp.MustCompile(`[,;،.] `)
)

// A spelledName is where "name:" or "name=" stands in a message.
type spelledName struct {
	slot       *slot
	start, end int
}

// takeSpelled reads each "name: value", and returns the message with those blanked.
func (f *finder) takeSpelled(message string) string {
	names := f.spelledNames(message)
	rest := []byte(message)
	for i, name := range names {
		end := len(message)
		if i+1 < len(names) {
			end = names[i+1].start
		}
		if length := f.readSpelled(name.slot, message[name.end:end], message[name.end-1] == '='); length > 0 {
			copy(rest[name.start:], strings.Repeat("\n", name.end+length-name.start))
		}
	}
	return string(rest)
}

func (f *finder) spelledNames(message string) (names []spelledName) {
	if !strings.ContainsAny(message, ":=") {
		return nil
	}
	var groups []string
	for _, s := range f.slots {
		groups = append(groups, "("+regexp.QuoteMeta(s.Name)+"|"+regexp.QuoteMeta(s.Title)+"|"+regexp.QuoteMeta(strings.ReplaceAll(s.Name, "_", " "))+")")
	}
	pattern, err := regexp.Compile(`(?i)(?:^|[\s,;،])(?:` + strings.Join(groups, "|") + `) ?[:=]`)
	if err != nil {
		return nil
	}
	quotations := quoted.FindAllStringIndex(message, -1)
	for _, at := range pattern.FindAllStringSubmatchIndex(message, -1) {
		group := slices.IndexFunc(at[2:], func(offset int) bool { return offset >= 0 })
		name := spelledName{f.slots[group/2], at[2+group], at[1]}
		if slices.ContainsFunc(quotations, func(q []int) bool { return q[0] < name.start && name.start < q[1] }) {
			continue
		}
		// In "reason: wrong amount: 20", the second name is part of the first's text.
		if last := len(names) - 1; last >= 0 && names[last].slot.FreeText && message[names[last].end-1] == ':' && !name.slot.sensitive {
			between := strings.Trim(message[names[last].end:name.start], " ")
			if !strings.Contains(between, "\n") && between == strings.TrimRight(between, ",;،") && quoted.FindString(between) != between {
				continue
			}
		}
		if words := retrieve.Words(message[max(0, name.start-20):at[0]]); len(words) == 0 || !negations[words[len(words)-1]] || message[at[0]] != ' ' {
			names = append(names, name)
		}
	}
	return names
}

// readSpelled takes a value from the start of text, and returns its length. A number or date that
// does not fill its clause is left where it is, to be judged with the words around it.
func (f *finder) readSpelled(s *slot, text string, oneWord bool) int {
	line, _, _ := strings.Cut(text, "\n")
	pieces := cutPieces(line)
	if len(pieces) == 0 {
		return 0
	}
	first := pieces[0]
	readings := []string{line, clauseEnd.Split(line, 2)[0]}
	switch {
	case first.quoted, oneWord && s.FreeText:
		readings = []string{line[:first.end]}
	case s.Look == schema.LookText || s.Look == schema.LookNone:
		readings = append(readings, line[:first.end])
	}
	for _, reading := range readings {
		typed := strings.TrimSpace(courtesy.ReplaceAllString(reading, ""))
		if first.quoted {
			typed = unquote(first.text)
		}
		value, problem := f.tool.Input.ReadTyped(s.Name, typed, f.now)
		if problem != nil {
			s.problem = problem.Message
			continue
		}
		s.doubted = s.doubted || s.given || f.namesASecret(s, typed)
		s.given, s.noted, s.value, s.problem = true, true, value, messages.Message{}
		return len(reading)
	}
	return 0
}

// namesASecret reports whether text for one field may run on into a sensitive one's value.
func (f *finder) namesASecret(s *slot, text string) bool {
	return slices.ContainsFunc(f.slots, func(other *slot) bool {
		return other.sensitive && other != s && slices.ContainsFunc(retrieve.Words(text), other.calledBy)
	})
}
