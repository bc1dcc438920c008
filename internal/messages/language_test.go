package messages

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/language"
)

func TestLanguagesByLocaleAndName(t *testing.T) {
	t.Parallel()
	all := BuiltIn().With(language.MustParse("de-CH"), map[string]Forms{"test.closing": {"other": "Schluss."}})
	for locale, want := range map[string]string{
		"de": "de", "de-AT": "de", "de-CH": "de-CH", "ar_EG": "ar", "en-GB": "en", "German": "de", "العربية": "ar", "fr": "", "": "", "Pirate speak": "",
	} {
		if got := all.Named(locale); got == nil != (want == "") || got != nil && got.Tag() != want {
			t.Errorf("%q is %v, want %q", locale, got.Tag(), want)
		}
	}
	swiss := all.Named("de-CH")
	if got, want := swiss.Say(Sentences(closing, ButtonApprove, apples(1))), "Schluss. "+all.Named("de").Say(ButtonApprove)+" One apple."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if BuiltIn().Named("de-CH").Tag() != "de" {
		t.Error("adding a language changed the built-in ones")
	}
}

func TestAMessageShowsItsLanguageOnlyWhereThatIsPlain(t *testing.T) {
	t.Parallel()
	for message, want := range map[string]string{
		"bitte erstatte 20 an ada@example.com für die Kaffeemühle": "de",
		"Was kann ich hier tun?":                                   "de",
		"what can you do for me?":                                  "en",
		"استرجع 20 إلى ada@example.com for order 7":                "ar",
		"مساعدة":                           "ar",
		"find محمد بن علي":                 "",
		"refund Jürgen Müller":             "",
		"show order 1001":                  "",
		"an@example.com die@example.com 7": "",
		"покажи заказ":                     "",
		"":                                 "",
	} {
		if got := BuiltIn().Detect(message); want == "" && got != nil && got.Tag() != "en" || want != "" && (got == nil || got.Tag() != want) {
			t.Errorf("%q is taken for %s, want %q", message, got.Tag(), want)
		}
	}
}

func TestEveryTranslationHasEveryKeyAndValue(t *testing.T) {
	t.Parallel()
	for _, l := range BuiltIn()[1:] {
		for _, key := range l.Lacks() {
			if !strings.HasPrefix(key, "test.") {
				t.Errorf("languages/%s.yaml lacks %s: %q", l.Tag(), key, declared[key])
			}
		}
		for key, forms := range l.own() {
			if declared[key] == nil {
				t.Errorf("%s has %s, which is not declared", l.Tag(), key)
			} else if err := Check(key, forms); err != nil {
				t.Errorf("%s: %v", l.Tag(), err)
			}
			for form, sentence := range forms {
				for _, name := range valueNames(declared[key]["other"]) {
					// A word can say the number itself, as Arabic's dual does.
					if !slices.Contains(valueNames(sentence), name) && (name != countName || form == "other") {
						t.Errorf("%s: the form %s of %s lacks {%s}", l.Tag(), form, key, name)
					}
				}
			}
		}
	}
}
