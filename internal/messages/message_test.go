package messages

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/language"
)

var (
	greeting = with2[string, Message]("test.greeting", "Hello, {name}. {rest} Bye, {name}.")
	apples   = with1[int]("test.apples", "One apple.", "{count} apples.")
	closing  = fixed("test.closing", "The end.")
)

func TestMessagesInEnglish(t *testing.T) {
	t.Parallel()
	letters := Texts([]string{"a", "b", "c", "d"})
	for want, message := range map[string]Message{
		"":                                       Sentences(Message{}, And()),
		"Hello, Kim. One apple. Bye, Kim.":       greeting("Kim", apples(1)),
		"Hello, {rest}. %s {x}} Bye, {rest}.":    greeting("{rest}", Text("%s {x}}")),
		"0 apples. 21 apples.\nThe end.":         Lines(Sentences(apples(0), Message{}, apples(21)), closing),
		"a":                                      And(letters[0]),
		"a or b":                                 Or(letters[:2]...),
		"a, b, c and d":                          And(letters...),
		"a\nb":                                   Lines(Sentences(closing, letters[0]), letters[1]).Without(closing),
		"Hello, KIM. A and B The end. Bye, KIM.": greeting("Kim", Sentences(And(letters[:2]...), closing)).MapText(strings.ToUpper),
	} {
		stored, err := json.Marshal(message)
		var read Message
		if err != nil || json.Unmarshal(stored, &read) != nil {
			t.Fatalf("%s cannot be stored: %v", stored, err)
		}
		if message.String() != want || read.String() != want || !read.Known() || message.IsZero() != (want == "") {
			t.Errorf("got %q, and %q once stored; want %q", message, read, want)
		}
	}
}

func TestKeyOfALaterReleaseIsNotKnown(t *testing.T) {
	t.Parallel()
	later := Message{Key: "test.later"}
	for _, message := range []Message{later, Lines(closing, later), greeting("Kim", later)} {
		if message.Known() {
			t.Errorf("%+v is known", message)
		}
	}
}

func TestPluralFormsAreTheLanguagesOwn(t *testing.T) {
	t.Parallel()
	arabic := BuiltIn().With(language.Arabic, map[string]Forms{"test.apples": {
		"zero": "zero", "one": "one", "two": "two", "few": "few {count}", "many": "many {count}", "other": "other",
	}}).Named("ar")
	for count, want := range map[int]string{0: "zero", 1: "one", 2: "two", 103: "few 103", 11: "many 11", 100: "other"} {
		if got := arabic.Say(apples(count)); got != want {
			t.Errorf("%d: got %q, want %q", count, got, want)
		}
	}
}

func TestEveryKeyAndValueIsPlainlyNamed(t *testing.T) {
	t.Parallel()
	key, name := regexp.MustCompile(`^[a-z]+(\.[a-z0-9_]+)+$`), regexp.MustCompile(`^[a-z_]*$`)
	for id, forms := range declared {
		if !key.MatchString(id) {
			t.Errorf("the key %q is not like subject.what_it_says", id)
		}
		for _, sentence := range forms {
			for text, value := range pieces(sentence) {
				if strings.Contains(text, "}") || !name.MatchString(value) || value != "" && !strings.Contains(forms["other"], "{"+value+"}") {
					t.Errorf("%s: %q has a stray brace or value", id, sentence)
				}
			}
		}
	}
}
