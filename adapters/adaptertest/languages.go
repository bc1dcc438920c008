package adaptertest

import (
	"net/http"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/adapters/internal/englishtest"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
)

// reader keeps all that was ever on screen, and hides the marks that set the direction of text.
type reader struct {
	Driver
	read map[string]bool
	// shown has each message as the driver gave it, by what the reader made of it.
	shown map[[2]string]Seen
}

var unmarked = strings.NewReplacer("\u2066", "", "\u2067", "", "\u2068", "", "\u2069", "")

func (r *reader) Messages() (all []Seen) {
	for _, shown := range r.Driver.Messages() {
		seen := shown
		seen.Text = unmarked.Replace(shown.Text)
		r.shown[[2]string{seen.ID, seen.Text}], all = shown, append(all, seen)
		r.read[seen.Text+"\n"+strings.Join(seen.Buttons, "\n")+"\n"+strings.Join(seen.Options, "\n")] = true
	}
	return all
}

func (r *reader) Press(user string, on Seen, label string) error {
	return r.Driver.Press(user, r.shown[[2]string{on.ID, on.Text}], label)
}

func (r *reader) Pick(user string, on Seen, label string) error {
	return r.Driver.Pick(user, r.shown[[2]string{on.ID, on.Text}], label)
}

func (r *reader) Form(user string) (SeenForm, bool) {
	form, open := r.Driver.Form(user)
	r.read[form.Title] = true
	for _, field := range form.Fields {
		r.read[field.Label+"\n"+field.Error] = true
	}
	return form, open
}

// notTheBots takes out a header, the API's records, a stand-in's mark for a time, and a rule's condition, which is always in English.
var notTheBots = strings.NewReplacer("Content-Type", "", "Item ", "", "(a time)", "", "amount is at most", "")

// speaking goes through forms, menus, cards, plans, lists and reminders in a language, and fails if any English sentence of the bot's shows.
func speaking(tag string) func(*world) {
	return func(w *world) {
		if people, ok := w.driver.(LocaleDriver); ok {
			// Finn's locale stays English, which must not change a card.
			for _, user := range []string{w.asker, w.fay, w.bystander} {
				people.SetLocale(user, tag)
			}
		} else {
			w.must(w.engine.Reload(w.t.Context(), w.catalog("assistant: {language: "+tag+"}\n"), core.Models{}))
		}
		screen := &reader{w.driver, map[string]bool{}, map[[2]string]Seen{}}
		w.driver = screen
		language := messages.BuiltIn().Named(tag)
		askIn(w, language)
		decideIn(w, language)
		inEnglish := englishtest.Finder(language, shopYAML)
		for text := range screen.read {
			if english := inEnglish(notTheBots.Replace(text)); len(english) > 0 {
				w.t.Errorf("%q is English, in %.400q", english, text)
			}
		}
	}
}

func askIn(w *world, language *messages.Language) {
	say := language.Say
	w.must(w.driver.Command(w.asker, w.stage.Channel, "help"))
	w.see(onlyFor(w.asker), saying(say(messages.YouCanAskFor)))
	w.must(w.driver.Command(w.asker, w.stage.Channel, "run grant_credit colour=red"))
	w.see(onlyFor(w.asker), saying(say(messages.ChatRunFields("grant_credit", messages.Text("amount")))))

	w.must(w.driver.Say(w.asker, w.stage.Channel, "refund a purchase"))
	question := w.see(button(say(messages.ButtonOpenForm)))
	w.press(w.asker, question, say(messages.ButtonOpenForm))
	w.fill(w.asker, map[string]string{"Email": "many@example.com", "Amount": "5"})
	menu := w.see(option("Item 001"), button(say(messages.ButtonNext)))
	w.see(same(question), noControls)
	w.press(w.asker, menu, say(messages.ButtonSearch))
	w.fill(w.asker, map[string]string{say(messages.FormQueryField): "Item 13"})
	w.must(w.driver.Pick(w.asker, w.see(same(menu), saying(say(messages.MenuSearched("Item 13")))), "Item 137"))
	w.see(same(menu), noControls)
	card := w.see(saying("for Item 137"), button(say(messages.ButtonApprove)))
	w.press(w.asker, card, say(messages.ButtonWithdraw))
	w.see(same(card), saying(say(messages.CardCancelled)))

	w.run("list_orders", map[string]string{"Email": "bulk@example.com"})
	w.see(saying("Crate 001"), button(say(messages.ButtonMore)))
	w.run("my_tickets", nil)
	w.press(w.asker, w.see(button(say(messages.ButtonConnect))), say(messages.ButtonConnect))
	w.fill(w.asker, map[string]string{say(messages.FormTokenField): personalToken})
	w.see(saying("Printer on fire"))
}

func decideIn(w *world, language *messages.Language) {
	say := language.Say
	approve := say(messages.ButtonApprove)
	w.api.statuses.Store("PUT /teams/sales/77", http.StatusBadGateway)
	w.run("onboard", map[string]string{"Login": "zoe"})
	plan := w.see(saying("Onboard zoe"), button(approve))
	w.press(w.asker, plan, approve)
	w.press(w.asker, w.see(same(plan), button(say(messages.ButtonStepDidNot(2)))), say(messages.ButtonStepDidNot(2)))
	w.see(same(plan), button(say(messages.ButtonRetry)))

	w.run("wipe_cache", nil)
	card := w.see(saying("Wipe everything cached"), button(approve))
	w.press(w.asker, card, approve)
	question := w.see(button(say(messages.ButtonApproveAnyway)))
	w.press(w.asker, question, say(messages.ButtonApproveAnyway))
	w.see(same(question), saying(say(messages.CardSucceeded)))

	w.run("grant_credit", map[string]string{"Amount": "600"})
	card = w.see(saying("Credit of 600 EUR"), button(approve))
	w.press(w.bystander, card, approve)
	w.see(onlyFor(w.bystander))
	asks := button(say(messages.ButtonShowCard))
	w.see(asks, saying("Credit of 600 EUR"))
	w.ahead.Store(int64(30 * time.Minute))
	w.must(w.engine.Sweep(w.t.Context()))
	w.until("a reminder", func() bool { return len(w.matching(asks, saying("Credit of 600 EUR"))) > 1 })

	pending, _, _ := strings.Cut(messages.Controls[language.Tag()][messages.SayPending], "|")
	w.must(w.driver.Say(w.fay, "", pending))
	w.must(w.driver.Pick(w.fay, w.see(onlyFor(w.fay), saying(say(messages.InboxWaiting))), "1. Credit of 600 EUR"))
	w.see(onlyFor(w.fay), button(approve))
	w.press(w.finn, card, say(messages.ButtonRejectWithReason))
	w.fill(w.finn, map[string]string{say(messages.FormReasonField): "1234"})
	w.see(same(card), saying(say(messages.CardRejected)), noControls)
}
