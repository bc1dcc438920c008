package messages

import (
	"embed"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/feature/plural"
	"golang.org/x/text/language"
	"gopkg.in/yaml.v3"
)

// Forms are one sentence by the name of its plural form. Each has "other".
type Forms map[string]string

var formNames = map[plural.Form]string{
	plural.Zero: "zero", plural.One: "one", plural.Two: "two", plural.Few: "few", plural.Many: "many", plural.Other: "other",
}

// UnmarshalYAML takes a text as the only form.
func (f *Forms) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*f = Forms{"other": node.Value}
		return nil
	}
	return node.Decode((*map[string]string)(f))
}

// MarshalYAML is the inverse of [Forms.UnmarshalYAML].
func (f Forms) MarshalYAML() (any, error) {
	if len(f) == 1 {
		return f["other"], nil
	}
	return map[string]string(f), nil
}

// Language is the bot's sentences in one language. Nil is English as it is built in.
type Language struct {
	tag language.Tag
	// own are its sentences by key. A key that it lacks is said as under says it.
	own   func() map[string]Forms
	under *Language

	readWords sync.Once
	words     vocabulary
}

// Tag is its BCP 47 name, such as "de" or "pt-BR".
func (l *Language) Tag() string {
	if l == nil {
		l = english
	}
	return l.tag.String()
}

// Say puts a message into words.
func (l *Language) Say(m Message) string {
	if m.Key == "" && len(m.Parts) == 0 {
		return m.Text
	}
	if l == nil {
		l = english
	}
	var out strings.Builder
	l.write(&out, m)
	return out.String()
}

// Time writes a moment by the given layout in English, and in any other language with digits alone, since the names of months are English.
func (l *Language) Time(t time.Time, inEnglish string) string {
	if l == nil || l.Like(english) {
		return t.Format(inEnglish)
	}
	return t.Format("2006-01-02 15:04 MST")
}

// RightToLeft reports the direction of its script.
func (l *Language) RightToLeft() bool {
	if l == nil {
		return false
	}
	script, _ := l.tag.Script()
	return slices.Contains([]string{"Arab", "Hebr", "Thaa", "Syrc"}, script.String())
}

// Sentences are all that it says, by key.
func (l *Language) Sentences() map[string]Forms {
	all := map[string]Forms{}
	for key := range declared {
		all[key] = l.sayer(key).own()[key]
	}
	return all
}

// Lacks lists the keys that it says in another language.
func (l *Language) Lacks() (keys []string) {
	for _, key := range Keys() {
		if l.sayer(key).base() != l.base() {
			keys = append(keys, key)
		}
	}
	return keys
}

// Like reports whether two differ in no more than their region or script.
func (l *Language) Like(other *Language) bool { return l.base() == other.base() }

func (l *Language) base() language.Base {
	base, _ := l.tag.Base()
	return base
}

func (l *Language) sayer(key string) *Language {
	for l.own()[key] == nil && l.under != nil {
		l = l.under
	}
	return l
}

// Languages are all that a bot speaks, English first.
type Languages []*Language

//go:embed languages/*.yaml
var translations embed.FS

var builtIn = Languages{english, translated(language.German), translated(language.Arabic)}

// BuiltIn are English, German and Arabic.
func BuiltIn() Languages { return builtIn }

func translated(tag language.Tag) *Language {
	return &Language{tag: tag, under: english, own: sync.OnceValue(func() map[string]Forms {
		var file map[string]map[string]Forms
		text, _ := translations.ReadFile("languages/" + tag.String() + ".yaml")
		if err := yaml.Unmarshal(text, &file); err != nil {
			panic(err) // A test reads each of them.
		}
		return file[tag.String()]
	})}
}

// With adds a language, or replaces some sentences of one.
func (all Languages) With(tag language.Tag, sentences map[string]Forms) Languages {
	added := &Language{tag: tag, own: func() map[string]Forms { return sentences }, under: all[0]}
	if near := all.Named(tag.String()); near != nil {
		added.under = near
	}
	if i := slices.IndexFunc(all, func(l *Language) bool { return l.tag == tag }); i >= 0 {
		return slices.Concat(all[:i], Languages{added}, all[i+1:])
	}
	return append(slices.Clip(all), added)
}

// spelledOut are for `assistant.language`, which a model takes in words.
var spelledOut = map[string]string{"english": "en", "german": "de", "deutsch": "de", "arabic": "ar", "العربية": "ar", "عربي": "ar"}

// Named finds the language of a locale such as "de-AT" or "ar_EG". It is nil if the bot does not speak it.
func (all Languages) Named(locale string) (found *Language) {
	if locale == "" {
		return nil
	}
	if tag, known := spelledOut[strings.ToLower(locale)]; known {
		locale = tag
	}
	tag, err := language.Parse(locale)
	if err != nil {
		return nil
	}
	wanted, _ := tag.Base()
	for _, l := range all {
		if l.tag == tag || l.base() == wanted && found == nil {
			found = l
		}
	}
	return found
}

// Keys lists every sentence's.
func Keys() []string { return slices.Sorted(maps.Keys(declared)) }

// English is a sentence as it is declared, or nil.
func English(key string) Forms { return declared[key] }

// Check says what is wrong with another wording of a declared sentence. It may leave values out.
func Check(key string, forms Forms) error {
	values := valueNames(declared[key]["other"])
	if forms["other"] == "" {
		return fmt.Errorf("%s needs a sentence, or plural forms with other among them", key)
	}
	for _, form := range slices.Sorted(maps.Keys(forms)) {
		sentence := forms[form]
		switch {
		case !slices.Contains(slices.Collect(maps.Values(formNames)), form):
			return fmt.Errorf("%q is no plural form: they are zero, one, two, few, many and other", form)
		case form != "other" && !slices.Contains(values, countName):
			return fmt.Errorf("%s has no {count}, so it takes no plural forms", key)
		case strings.TrimSpace(sentence) == "":
			return fmt.Errorf("the form %s of %s is empty", form, key)
		case strings.Count(sentence, "{") != strings.Count(sentence, "}") || strings.Contains(sentence, "{}"):
			return fmt.Errorf("%s has a brace that is not around a value's name", key)
		}
		for _, name := range valueNames(sentence) {
			if !slices.Contains(values, name) {
				return fmt.Errorf("%s has no value {%s}; in English it reads %q", key, name, declared[key]["other"])
			}
		}
	}
	return nil
}
