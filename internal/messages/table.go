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

// table is one language's sentences, by key and then by plural form. Each has the form Other.
type table struct {
	tag       language.Tag
	sentences map[string]map[plural.Form]string
}

// english is filled by the declarations of the sentences, and never changes afterwards.
var english = &table{tag: language.English, sentences: map[string]map[plural.Form]string{}}

func (t *table) say(m Message) string {
	if m.Key == "" && len(m.Parts) == 0 {
		return m.Text
	}
	var out strings.Builder
	t.write(&out, m)
	return out.String()
}

func (t *table) write(out *strings.Builder, m Message) {
	switch {
	case m.Key != "":
		// Only the sentence is searched for names, so a value that looks like one stays text.
		for text, name := range pieces(t.form(m)) {
			out.WriteString(text)
			t.write(out, m.Values[name])
		}
	case len(m.Parts) == 0:
		out.WriteString(m.Text)
	}
	for i, part := range m.Parts {
		if i > 0 {
			out.WriteString(m.Text)
		}
		t.write(out, part)
	}
}

func (t *table) form(m Message) string {
	forms := t.sentences[m.Key]
	if count, err := strconv.Atoi(m.Values[countName].Text); err == nil && count >= 0 {
		if form, differs := forms[plural.Cardinal.MatchPlural(t.tag, count, 0, 0, 0, 0)]; differs {
			return form
		}
	}
	return forms[plural.Other]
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
	var names []string
	for _, name := range pieces(other) {
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if english.sentences[key] != nil || len(names) != takes || len(forms) > 1 && !slices.Contains(names, countName) {
		panic(fmt.Sprintf("the sentence %s is declared twice, or with other values than it names", key))
	}
	english.sentences[key] = map[plural.Form]string{plural.Other: other}
	if len(forms) > 1 {
		english.sentences[key][plural.One] = forms[0]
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
