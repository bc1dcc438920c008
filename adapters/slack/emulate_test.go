package slack

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/core"
)

const (
	emulatedUser    = "U000000001"
	emulatedChannel = "C000000001"
	emulatedToken   = "xoxb-emulated"
)

// emulator ends when its input closes, so it cannot outlive the test.
const emulator = `
const { createEmulator } = await import("emulate");
const [port, token, user, ...scopes] = process.argv.slice(1);
const seed = { slack: { strict_scopes: true, tokens: [{ token, user, scopes }] } };
await createEmulator({ service: "slack", hostname: "127.0.0.1", port: Number(port), seed });
console.log("listening");
process.stdin.on("end", () => process.exit()).resume();
`

func startEmulator(t *testing.T) (apiURL string) {
	dir := os.Getenv("EMULATE_DIR")
	if dir == "" {
		t.Skip("set EMULATE_DIR to a folder where `npm install emulate@0.12.2` was run")
	}
	free := must(net.Listen("tcp", "127.0.0.1:0"))(t)
	port := fmt.Sprint(free.Addr().(*net.TCPAddr).Port)
	check(t, free.Close())
	arguments := append([]string{"--input-type=module", "--eval", emulator, port, emulatedToken, emulatedUser}, manifestScopes(t)...)
	node := exec.CommandContext(t.Context(), "node", arguments...)
	node.Dir, node.Stderr = dir, os.Stderr
	must(node.StdinPipe())(t)
	lines := bufio.NewScanner(must(node.StdoutPipe())(t))
	check(t, node.Start())
	t.Cleanup(func() { _ = node.Wait() })
	for lines.Scan() {
		if lines.Text() == "listening" {
			return "http://127.0.0.1:" + port + "/api/"
		}
	}
	t.Fatal("the emulator did not start")
	return ""
}

// bearer repeats the token as a header, the only place where the emulator looks.
type bearer struct{ http.RoundTripper }

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+emulatedToken)
	return b.RoundTripper.RoundTrip(request)
}

// TestWebAPIAgainstEmulate is a second opinion on the calls, with the manifest's scopes enforced.
func TestWebAPIAgainstEmulate(t *testing.T) {
	t.Parallel()
	apiURL, ctx := startEmulator(t), t.Context()
	a := must(New(Options{BotToken: emulatedToken, SigningSecret: "unused", APIURL: apiURL}))(t)
	a.http.Transport = bearer{a.http.Transport}

	post := public(emulatedChannel, saying("Refund?", "Approve"))
	id := must(a.Post(ctx, post))(t)
	_, parent := locate(adapters.Ref{ID: id})
	for _, thread := range []string{"", parent} {
		post.Place.Thread, post.Key, post.Tried = thread, "again"+strings.ReplaceAll(thread, ".", ""), time.Now()
		if first, second := must(a.Post(ctx, post))(t), must(a.Post(ctx, post))(t); first != second || first == id {
			t.Errorf("in thread %q, one key gave the messages %s and %s", thread, first, second)
		}
	}
	check(t, a.Update(ctx, adapters.Ref{ID: id}, saying("Done")))
	if messages, _, err := a.history(ctx, post.Place, "", ""); err != nil || len(messages) != 2 || messages[0].Text != "Done" {
		t.Errorf("the thread holds %+v (%v)", messages, err)
	}
	check(t, a.Delete(ctx, adapters.Ref{ID: id}))
	if err := a.Update(ctx, adapters.Ref{ID: id}, saying("Again")); !errors.Is(err, adapters.ErrMessageGone) {
		t.Errorf("editing a deleted message: %v", err)
	}

	event := adapters.Event{From: adapters.Sender{User: emulatedUser}, Place: adapters.Place{Channel: emulatedChannel}, Interaction: origin{}.String()}
	if from := must(a.Resolve(ctx, event))(t).From; from.Name == "" || from.External {
		t.Errorf("the sender is %+v", from)
	}
	must(a.Post(ctx, privately(event, saying("Only you"))))(t)
	check(t, a.ShowHome(ctx, "", emulatedUser, []adapters.Message{saying("Nothing waits.")}))

	response := must(a.http.PostForm(apiURL+"views.generateTriggerId", url.Values{"user_id": {emulatedUser}}))(t) //nolint:bodyclose // It is, just below.
	defer response.Body.Close()
	var trigger struct {
		ID string `json:"trigger_id"`
	}
	check(t, json.NewDecoder(response.Body).Decode(&trigger))
	form := adapters.Form{ID: "cs:form", Title: "Refund", Submit: "Send", Fields: []adapters.Field{field("Amount", core.FieldNumber, "")}}
	check(t, (&intake{adapter: a}).openForm(ctx, incoming{event: event, trigger: trigger.ID}, form))
}
