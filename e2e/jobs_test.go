//go:build linux

package e2e

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// newAccount is past what a float64 holds.
const newAccount = "9007199254740993"

// directory is the API of testdata/jobs.yaml. It knows no team "ghosts", and refuses to lock account 2.
type directory struct {
	mu     sync.Mutex
	writes []string
	times  []time.Time
}

func (d *directory) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // A body that is cut short fails the comparison of writes.
	line := strings.TrimSpace(r.Method + " " + r.URL.Path + " " + string(body))
	if r.Method != http.MethodGet {
		d.mu.Lock()
		d.writes, d.times = append(d.writes, line), append(d.times, time.Now())
		d.mu.Unlock()
	}
	w.Header().Set("Content-Type", "application/json")
	switch {
	case r.Header.Get("Authorization") != "Bearer "+directoryToken:
		w.WriteHeader(http.StatusUnauthorized)
	case strings.Contains(line, "/ghosts/"), line == "POST /accounts/2/lock":
		w.WriteHeader(http.StatusUnprocessableEntity)
	case line == "GET /accounts":
		_, _ = io.WriteString(w, `[{"id":1,"login":"ada"},{"id":2,"login":"bob"},{"id":3,"login":"cyd"}]`)
	default:
		_, _ = io.WriteString(w, `{"id":`+newAccount+`,"admin":false,"contractor":false,"manager_email":"mara@example.com"}`)
	}
}

// desk is an office that has the jobs of testdata/jobs.yaml.
type desk struct {
	*office
	api *directory
}

// wantWrites takes those that have arrived since the last time, and gives their times.
func (d desk) wantWrites(want ...string) (times []time.Time) {
	d.t.Helper()
	d.api.mu.Lock()
	defer d.api.mu.Unlock()
	if !slices.Equal(d.api.writes, want) {
		d.t.Fatalf("the API got %q, want %q", d.api.writes, want)
	}
	times, d.api.writes, d.api.times = d.api.times, nil, nil
	return times
}

// card waits for the latest card that has a text to have the others too.
func (d desk) card(about string, texts ...string) (card post) {
	d.t.Helper()
	d.until(about+": "+strings.Join(texts, ", "), func() bool {
		cards := having(d.inChannel(), about)
		if len(cards) == 0 {
			return false
		}
		card = cards[len(cards)-1]
		return !slices.ContainsFunc(texts, func(text string) bool { return !saying(text)(card.view) && !slices.Contains(card.buttons, text) })
	})
	return card
}

// approveSurely answers the question that follows Approve on a destructive card.
func (d desk) approveSurely(card post, user string) {
	d.t.Helper()
	questions := func() []post {
		return slices.DeleteFunc(having(d.onlyFor(user), "Are you sure"), func(p post) bool { return len(p.buttons) == 0 })
	}
	d.until("the last question to go", func() bool { return len(questions()) == 0 })
	d.press(card, user, "Approve")
	d.until("the question", func() bool { return len(questions()) == 1 })
	d.press(questions()[0], user, "Yes, approve")
}

// request names a tool, and gives its values once the bot asks for them.
func (d desk) request(tool, question string, values ...string) {
	d.t.Helper()
	talk := d.mention(requester, "1", tool)
	must(talk.wait(patient(d.t), saying(question)))(d.t)
	talk.say(strings.Join(values, "\n"))
}

func TestWeeklyJobsRunFromChat(t *testing.T) {
	inOffices(t, "testdata/jobs.yaml", func(o *office) {
		d := desk{o, &directory{}}
		o.open(d.api)
		d.onboardWithSecurity()
		d.onboardAndRollBack()
		d.lockAccounts()
		d.grantAdmin()
		d.deleteLater()
	})
}

func (d desk) onboardWithSecurity() {
	const about = `"login":"ida"`
	d.request("onboard", "Login", "login: ida", "teams: sales, payments")
	card := d.card(about, "3 requests", "/teams/payments/members/‹steps.account.id›", "DELETE", "1 from security")
	d.approveSurely(card, requester)
	d.card(about, "Approved by person1")
	d.wantWrites()
	d.approveSurely(card, security)
	d.card(about, "3. Done", "/teams/payments/members/"+newAccount)
	d.wantWrites(`POST /accounts {"login":"ida"}`, "PUT /teams/sales/members/"+newAccount, "PUT /teams/payments/members/"+newAccount)
}

func (d desk) onboardAndRollBack() {
	const about = `"login":"joe"`
	d.request("onboard", "Login", "login: joe", "teams: ghosts, sales")
	d.approveSurely(d.card(about, "Approve"), requester)
	d.card(about, "1. Undone", "2. Failed", "3. Not sent", "Try again")
	d.wantWrites(`POST /accounts {"login":"joe"}`, "PUT /teams/ghosts/members/"+newAccount, "DELETE /accounts/"+newAccount)
}

func (d desk) lockAccounts() {
	ctx, talk := patient(d.t), d.mention(requester, "1", "lock accounts")
	pick := func(login, shown string) view {
		menu := must(talk.wait(ctx, offering(login)))(d.t)
		check(d.t, menu.pick(ctx, menu.options[slices.IndexFunc(menu.options, func(option string) bool { return strings.HasSuffix(option, login) })]))
		return must(talk.wait(ctx, saying(shown)))(d.t)
	}
	pick("bob", "bob")
	check(d.t, pick("cyd", "bob, cyd").press(ctx, "Continue"))
	d.press(d.card("/accounts/3/lock", "2 requests", "Approve"), requester, "Approve")
	card := d.card("/accounts/3/lock", "1. Failed", "2. Done", "Try again")
	d.wantWrites("POST /accounts/2/lock", "POST /accounts/3/lock")

	d.press(card, requester, "Try again")
	d.press(d.card("1 step stands from before", "/accounts/2/lock", "Approve"), requester, "Approve")
	d.card("1 step stands from before", "1. Failed")
	d.wantWrites("POST /accounts/2/lock")

	talk = d.mention(requester, "1", "lock accounts")
	check(d.t, must(talk.wait(ctx, offering("ada")))(d.t).press(ctx, "All 3 that match"))
	d.press(d.card("/accounts/1/lock", "3 requests", "Approve"), requester, "Approve")
	d.card("/accounts/1/lock", "1. Done", "2. Failed", "3. Done")
	d.wantWrites("POST /accounts/1/lock", "POST /accounts/2/lock", "POST /accounts/3/lock")
}

func (d desk) grantAdmin() {
	// grant gives a time from before the deciding click.
	grant := func(login, period string) time.Time {
		d.request("grant admin", "Login", "login: "+login, "period: "+period, "reason: an outage")
		card := d.card("/admins/"+login, "Still needed: mara", "Then: 1 from security", "DELETE", "Ends "+period+" after it is sent")
		d.press(card, manager, "Approve")
		d.card("/admins/"+login, "Approved by person2")
		d.wantWrites()
		before := time.Now()
		d.press(card, security, "Approve")
		return before
	}
	before := grant("kim", "2s")
	d.card("/admins/kim", "Ended ")
	if lasted := d.wantWrites("PUT /admins/kim", "DELETE /admins/kim")[1].Sub(before); lasted < 2*time.Second {
		d.t.Errorf("the access ended after %s", lasted)
	}

	grant("lou", "2h")
	card := d.card("/admins/lou", "Done", "End now")
	d.wantWrites("PUT /admins/lou")
	d.press(card, manager, "End now")
	d.card("/admins/lou", "Ended ")
	d.wantWrites("DELETE /admins/lou")
}

func (d desk) deleteLater() {
	at := time.Now().Add(8 * time.Second).Truncate(time.Second)
	d.request("delete account", "Id", "id: 77", "at: "+at.Format(time.RFC3339))
	d.approveSurely(d.card("/accounts/77", "To be sent", "Approve"), requester)
	d.card("/accounts/77", "Done")
	if sent := d.wantWrites("DELETE /accounts/77")[0]; sent.Before(at) {
		d.t.Errorf("it was sent at %s, before %s", sent, at)
	}
}
