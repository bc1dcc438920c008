package console_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode"

	"github.com/countersign-bot/countersign/adapters/console"
	"github.com/countersign-bot/countersign/adapters/internal/englishtest"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/store/memory"
)

const bot = `
version: 1
limits: {messages_per_user: 0, open_confirmations: 0}
roles: {leads: ["slack:user:U1", "http:user:lee"]}
apis:
  api: {base_url: "%[1]s"}
  mine: {base_url: "%[1]s", auth: {type: user}}
tools:
  note:
    description: Write a note.
    input: {type: object, properties: {text: {type: string}, tag: {type: string}}, required: [text]}
    request: {api: api, method: POST, path: /note, body: {text: "${{ args.text }}", tag: "${{ args.tag }}"}}
    approval: {rules: [{when: '${{ args.text == "big" }}', approvers: [leads]}]}
  purge:
    description: Purge the cache.
    effect: destructive
    input: {type: object, properties: {why: {type: string}}}
    request: {api: api, method: DELETE, path: /purge}
    approval: {override: {roles: [leads]}, rules: [{when: '${{ user.id != "" }}', approvers: [leads], why: always}]}
  wipe:
    description: Wipe everything.
    effect: destructive
    request: {api: api, method: DELETE, path: /wipe}
  flaky:
    description: Fail oddly.
    request: {api: api, method: POST, path: /flaky}
  lock:
    description: Lock the vault.
    input: {type: object, properties: {phrase: {type: string}}, required: [phrase]}
    sensitive: [phrase]
    request: {api: api, method: POST, path: /lock, body: {phrase: "${{ args.phrase }}"}}
  tags:
    description: List the tags.
    request: {api: api, method: GET, path: /tags}
  untag:
    description: Remove a tag.
    needs: {tag: {tool: tags, choose: {items: "${{ [body] }}", id: "${{ item.name }}", label: "${{ item.name }}"}}}
    request: {api: api, method: POST, path: /untag}
  colors:
    routable: false
    request: {api: api, method: GET, path: /colors}
  dye:
    description: Note several colors.
    needs: {colors: {tool: colors, choose: {items: "${{ ['red', 'blue', 'green'] }}", id: "${{ item }}", label: "${{ item }}", many: 3}}}
    steps: [{id: each, tool: note, each: "${{ needs.colors }}", args: {text: "${{ item }}"}}]
  both:
    description: Fail oddly, and then write.
    steps: [{id: first, tool: flaky}, {id: second, tool: note, args: {text: after}}]
  lend:
    description: Lend a key for an hour.
    request: {api: api, method: POST, path: /lend}
    undo: {tool: note, args: {text: returned}, after: 1h}
  loan:
    description: Lend a key that may not come back.
    request: {api: api, method: POST, path: /loan}
    undo: {tool: flaky, after: 1h}
  give:
    description: Give a key.
    request: {api: api, method: POST, path: /give}
    undo: {tool: note, args: {text: taken}}
  me:
    description: Show my profile.
    request: {api: mine, method: GET, path: /me}
  rows:
    description: Count sheep.
    request: {api: api, method: GET, path: /rows}
  release:
    description: Allow a release.
    effect: gate
hooks:
  alerts:
    auth: {type: bearer, token_env: HOOK_TOKEN}
    channel: slack:channel:C1
    text: ${{ item }}
    offer: [{label: Note it, tool: note, args: {text: "${{ item }}"}}, {label: Other, tool: note}]
  outages:
    auth: {type: bearer, token_env: HOOK_TOKEN}
    channel: slack:channel:C1
    ask: {tool: give}
    approvers: [leads]
  intrusions:
    auth: {type: bearer, token_env: HOOK_TOKEN}
    channel: http:channel:desk
    ask: {tool: note, args: {text: "${{ item }}"}}
    approvers: [leads]
`

func converse(t *testing.T, input string) (output string, sent []string) {
	return converseWith(t, console.Options{}, input)
}

func converseWith(t *testing.T, options console.Options, input string) (output string, sent []string) {
	var mu sync.Mutex
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		body, _ := io.ReadAll(r.Body)
		sent = append(sent, r.URL.Path+string(body)+r.Header.Get("Authorization"))
		if r.URL.Path == "/tags" {
			w.Header().Set("Link", `<?page=2>; rel="next"`)
		}
		if r.URL.Path == "/rows" {
			fmt.Fprint(w, `[{"n": 1}, {"n": 2}]`)
			return
		}
		if r.URL.Path == "/flaky" {
			w.WriteHeader(http.StatusBadGateway)
		}
		fmt.Fprint(w, `{"name": "a\u001b[2Jb\rc\u009bd\u0007"}`)
	}))
	defer api.Close()
	compiled, err := config.Parse("bot.yaml", fmt.Appendf(nil, bot, api.URL), config.Options{LookupEnv: func(string) (string, bool) { return "a-token-for-the-hooks", true }})
	if err != nil {
		t.Fatal(err)
	}
	engine, err := core.New(t.Context(), core.Options{Catalog: compiled, Store: memory.New(memory.Options{}), CredentialKeys: keyring.Generate()})
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := console.Run(t.Context(), engine, strings.NewReader(input), &out, options); err != nil {
		t.Fatal(err)
	}
	mu.Lock()
	defer mu.Unlock()
	return out.String(), sent
}

func notes(count int) (typed string) {
	for i := range count {
		typed += fmt.Sprintf("/run note text=%d|", i)
	}
	return typed
}

func TestConversations(t *testing.T) {
	for name, c := range map[string]struct{ typed, shows, sends string }{
		"yes approves nothing":           {"/run note text=hi|yes", "Needs approval", ""},
		"the bare word is a button":      {"/run note text=hi|approve|approve", "already approved", `/note{"text":"hi"}`},
		"but answers a question":         {"/run wipe|/run note|approve", `{"text":"approve"}`, ""},
		"a path answers a question":      {"/run note|/etc/hosts", `{"text":"/etc/hosts"}`, ""},
		"reject":                         {"/run note text=hi|/reject too soon|/approve", "Reason: too soon", ""},
		"withdraw":                       {"/run note text=hi|/withdraw|/approve", "Withdrawn", ""},
		"edit":                           {`/run note text=hi|/edit text="a tag=b" tag=x = y|/approve`, "Edited", `/note{"text":"a tag=b","tag":"x = y"}`},
		"another person":                 {"/run note text=big|/approve|/as lee|/approve", "Approved by lee", `/note{"text":"big"}`},
		"a whole identity":               {"/as slack:user:U1|/run note text=hi", "Asked by U1", ""},
		"a list leaves no card chosen":   {"/run note text=a|/run note text=b|/pending|/approve|/show 2|/approve", "No card is on show", `/note{"text":"a"}`},
		"a list that was cut short":      {"/run untag", "there may be more", "/tags"},
		"a long list goes on":            {notes(51) + "/pending", "/pending more lists them", ""},
		"and its numbers with it":        {notes(51) + "/pending|/pending more|/pending more|/show 51|/approve", "There are no more", `/note{"text":"0"}`},
		"destructive asks twice":         {"/run wipe|/approve|/approve", "once more", "/wipe"},
		"and twice in a row":             {"/run wipe|/approve|/show|/approve", "once more", ""},
		"an unused argument, and why":    {"/run purge why=stale", "Why: stale", ""},
		"who is next":                    {"/run purge why=stale", "Still needed: 1 from leads (always)", ""},
		"an override asks twice":         {"/as lee|/run purge why=x|/override outage|/override outage", "Overridden by lee: outage", "/purge"},
		"and Approve is no first time":   {"/run purge why=x|/as lee|/approve|/override outage", "once more", ""},
		"unknown is settled":             {"/run flaky|/approve|/settle failed", "Marked as not done", "/flaky"},
		"a menu of many says how":        {"/run dye", `"all" picks the 3 that match`, "/colors"},
		"a plan shows each request":      {"/run dye|1, 3", `{"text":"green"}`, "/colors"},
		"and then each outcome":          {"/run dye|1, 3|/approve", "2. Done · ", `/colors|/note{"text":"red"}|/note{"text":"green"}`},
		"an unknown step is named":       {"/run both|/approve", "(settles step 1)", "/flaky"},
		"and settled":                    {"/run both|/approve|/settle succeeded", "2. Done", `/flaky|/note{"text":"after"}`},
		"a timed undo is on the card":    {"/run lend", `{"text":"returned"}`, ""},
		"a grant is listed with its end": {"/run lend|/approve|/run wipe|/pending", "you asked) Ends ", "/lend"},
		"and ended early":                {"/run lend|/approve|/undo", "Ended ", `/lend|/note{"text":"returned"}`},
		"an undo that is amiss is loud":  {"/run loan|/approve|/undo", "! MAY NOT BE UNDONE", "/loan|/flaky"},
		"until it is settled":            {"/run loan|/approve|/undo|/settle succeeded", "Ended ", "/loan|/flaky"},
		"an undo makes a card":           {"/run give|/approve|/undo|/approve", "Undo: Note", `/give|/note{"text":"taken"}`},
		"an event is quoted":             {`/event alerts "a\n/press 9\u001b"`, "  > /press 9⟨U+001B⟩\n  /press 1  Note it", ""},
		"its button makes a card":        {`/event alerts "a"|/event alerts "b"|/press 3|/approve`, "now slack:user:you, in slack:channel:C1", `/note{"text":"b"}`},
		"or asks for what is missing":    {`/event alerts "a"|/event alerts|/press 4|hi|/approve`, "From the hook alerts: “a”", `/note{"text":"hi"}`},
		"a repeat shows nothing":         {`/event alerts "a"|/event alerts "a"|/press 3`, "/press takes the number", ""},
		"an event that is no JSON":       {`/event alerts {`, "one JSON value", ""},
		"a hook that is not there":       {`/event alert {}`, "alerts, intrusions", ""},
		"a hook asks":                    {`/event intrusions "a"|/as lee|/pending|/approve`, "Asked by the hook intrusions", `/note{"text":"a"}`},
		"but not where nobody would see": {`/event outages {}`, "no running bot serves", ""},
		"a gate says that it is one":     {"/run release", "This is a gate", ""},
		"and is passed, not sent":        {"/run release|/approve", "Approved: Release", ""},
		"a sensitive value":              {"/run lock|s3cret-value|/approve", "(hidden", `/lock{"phrase":"s3cret-value"}`},
		"a token":                        {"/run me|/connect|s3cret-token", "Type /connect mine", "/meBearer s3cret-token"},
		"a long line":                    {strings.Repeat("x", 300<<10) + "|/run", "at most 256 KiB", ""},
		"a BOM, and quitting":            {"\uFEFF/run note text=hi\r|/quit|/approve", "Needs approval", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			out, sent := converse(t, strings.ReplaceAll(c.typed, "|", "\n"))
			if !strings.Contains(out, c.shows) || strings.Join(sent, "|") != c.sends || strings.Contains(out, "s3cret") {
				t.Errorf("sent %q, want %q and %q in:\n%s", sent, c.sends, c.shows, out)
			}
			if slices.ContainsFunc([]rune(out), func(r rune) bool { return unicode.IsControl(r) && r != '\n' }) {
				t.Errorf("a control character in %q", out)
			}
		})
	}
}

func TestNoEnglishShowsInAnotherLanguage(t *testing.T) {
	for _, tag := range []string{"de", "ar"} {
		out, _ := converseWith(t, console.Options{Locale: tag},
			"/approve\n/help\n/nonsense\n/run untag\n/run dye\n1,2\n/run lend\n/run note text=big\n/pending\n/show 2\n/approve\n/run both\n/approve\n/run lock\nx\n/as lee\n/reject\n")
		language := messages.BuiltIn().Named(tag)
		if english := englishtest.Finder(language, bot)(strings.ReplaceAll(out, "Content-Type", "")); len(english) > 0 || !strings.Contains(out, language.Say(messages.ConsolePending)) {
			t.Errorf("%q is English, in\n%s", english, out)
		}
	}
}

func TestAFileIsSavedBesideThoseThatAreThere(t *testing.T) {
	folder := t.TempDir()
	mine, saved := filepath.Join(folder, "rows.csv"), filepath.Join(folder, "rows-2.csv")
	if err := os.WriteFile(mine, []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	out, _ := converseWith(t, console.Options{Directory: folder}, "count sheep\ncsv\n")
	kept, _ := os.ReadFile(mine)
	if rows, _ := os.ReadFile(saved); string(kept) != "mine" || strings.Count(string(rows), "\n") != 3 || !strings.Contains(out, "Saved as "+saved) {
		t.Errorf("the files hold %q and %q, after\n%s", kept, rows, out)
	}
	if out, _ := converseWith(t, console.Options{Directory: mine}, "count sheep\ncsv\n"); !strings.Contains(out, "could not save") {
		t.Error(out)
	}
}
