package core_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
)

func assistant(settings string) func(*fixture) {
	return editing("\napis:", "\nassistant: "+settings+"\napis:")
}

func (p person) in(locale string) person {
	return p.with(func(c *core.Caller) { c.Locale = locale })
}

func (a answer) helpsIn(language string) {
	a.t.Helper()
	if got := a.Language; got != strings.TrimPrefix(language, "en") {
		a.t.Fatalf("the language is %q, want %s: %s", got, language, a.Text)
	}
	a.says(messages.BuiltIn().Named(language).Say(messages.YouCanAskFor))
}

func TestLanguageFollowsTheMessageAndThenTheLocale(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	dana := f.user("dana").in("de-AT")
	dana.say("help").helpsIn("de")
	dana.say("مساعدة").helpsIn("ar")
	dana.say("help").helpsIn("ar")
	dana.say("what can you do").helpsIn("en")
	dana.invoke("refund_order", `{}`).is(core.StatusNeedsInput)
	if again := dana.say("محمد بن علي").is(core.StatusNeedsInput); again.Language != "" {
		t.Errorf("an answer changed the language: %s", again.Text)
	}
	f.user("eve").in("fr-FR").say("help").helpsIn("en")
	f.replica(assistant("{language: German}")).user("omar").in("ar").say("مساعدة").helpsIn("de")
}

func TestACardIsInOneLanguageForAllWhoReadIt(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	dana, fay := f.user("dana").in("ar"), f.user("fay").in("de")
	first := dana.refund("900")
	card := fay.edit(first, `{"amount":800}`).card()
	if seen := f.now(card); card.Language != "ar" || seen.Language != "ar" || !slices.Equal(seen.Waiting, card.Waiting) || !strings.Contains(card.Notices[0], "ل") {
		t.Errorf("the editor sees %+v, and a host %+v", card, seen)
	}
	if refused := f.user("eve").in("de").approve(card).fails(core.CodeForbidden); refused.Language != "de" {
		t.Errorf("a refusal is %q", refused.Text)
	}
	if _, details := f.audit(card); strings.Contains(details, "ل") {
		t.Errorf("the audit trail is not in English: %s", details)
	}
	dana.approve(card)
	f.user("finn").approve(card)
	f.wantState(first, core.StateSuperseded)
}

func TestATeamAddsALanguageAndItsWords(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "words.yaml")
	text := "fr:\n  words: {cancel: laisse tomber}\n  " + messages.YouCanAskFor.Key + ": Voici ce que je peux faire pour vous\n"
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	dana := newFixture(t, assistant("{messages: "+path+"}")).user("dana")
	dana.say("je peux faire quoi?").says("Voici")
	dana.invoke("refund_order", `{}`).is(core.StatusNeedsInput)
	dana.say("Laisse tomber !").is(core.StatusCancelled)
}
