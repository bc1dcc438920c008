package messages

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/feature/plural"
	"golang.org/x/text/language"
)

// countName is the value that chooses among a sentence's plural forms.
const countName = "count"

// declared is filled by the declarations of the sentences, and never changes afterwards.
var declared = map[string]Forms{}

var english = &Language{tag: language.English, own: func() map[string]Forms { return declared }}

func (l *Language) write(out *strings.Builder, m Message) {
	switch {
	case m.Key != "":
		// Only the sentence is searched for names, so a value that looks like one stays text.
		for text, name := range pieces(l.form(m)) {
			out.WriteString(text)
			l.write(out, m.Values[name])
		}
	case len(m.Parts) == 0:
		out.WriteString(m.Text)
	}
	for i, part := range m.Parts {
		if i > 0 {
			out.WriteString(m.Text)
		}
		l.write(out, part)
	}
}

func (l *Language) form(m Message) string {
	l = l.sayer(m.Key)
	forms := l.own()[m.Key]
	if count, err := strconv.Atoi(m.Values[countName].Text); err == nil && count >= 0 {
		if form, differs := forms[formNames[plural.Cardinal.MatchPlural(l.tag, count, 0, 0, 0, 0)]]; differs {
			return form
		}
	}
	return forms["other"]
}

// pieces yields each run of a sentence's own text, with the name in braces that follows it.
func pieces(sentence string) iter.Seq2[string, string] {
	return func(yield func(text, name string) bool) {
		for rest := sentence; rest != ""; {
			var text, name string
			text, rest, _ = strings.Cut(rest, "{")
			name, rest, _ = strings.Cut(rest, "}")
			if !yield(text, name) {
				return
			}
		}
	}
}

func valueNames(sentence string) (names []string) {
	for _, name := range pieces(sentence) {
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// value is what a sentence can hold.
type value interface{ string | int | Message }

func valueOf[V value](v V) Message {
	switch v := any(v).(type) {
	case string:
		return Text(v)
	case int:
		return Text(strconv.Itoa(v))
	}
	return any(v).(Message)
}

// declare adds a sentence to the English table. Its values are named in braces, and are given
// in the order in which they first appear. One that changes with {count} has its singular first.
func declare(key string, takes int, forms []string) func(values ...Message) Message {
	other := forms[len(forms)-1]
	names := valueNames(other)
	if declared[key] != nil || len(names) != takes || len(forms) > 1 && !slices.Contains(names, countName) {
		panic(fmt.Sprintf("the sentence %s is declared twice, or with other values than it names", key))
	}
	declared[key] = Forms{"other": other}
	if len(forms) > 1 {
		declared[key]["one"] = forms[0]
	}
	return func(values ...Message) Message {
		m := Message{Key: key}
		if takes > 0 {
			m.Values = make(map[string]Message, takes)
		}
		for i, name := range names {
			m.Values[name] = values[i]
		}
		return m
	}
}

func fixed(key, sentence string) Message { return declare(key, 0, []string{sentence})() }

func with1[A value](key string, forms ...string) func(A) Message {
	fill := declare(key, 1, forms)
	return func(a A) Message { return fill(valueOf(a)) }
}

func with2[A, B value](key string, forms ...string) func(A, B) Message {
	fill := declare(key, 2, forms)
	return func(a A, b B) Message { return fill(valueOf(a), valueOf(b)) }
}

func with3[A, B, C value](key string, forms ...string) func(A, B, C) Message {
	fill := declare(key, 3, forms)
	return func(a A, b B, c C) Message { return fill(valueOf(a), valueOf(b), valueOf(c)) }
}
