package discord

import (
	"net/http"
	"net/url"
	"slices"
	"testing"

	"github.com/bwmarrin/discordgo"

	standin "github.com/countersign-bot/countersign/internal/testkit/standin/discord"
)

type redirect struct{ to *url.URL }

func (r redirect) RoundTrip(request *http.Request) (*http.Response, error) {
	moved := request.Clone(request.Context())
	moved.URL.Scheme, moved.URL.Host = r.to.Scheme, r.to.Host
	return http.DefaultTransport.RoundTrip(moved)
}

// host opens a session as an existing bot would, with the library's defaults, and embeds a replica in it.
func (r *rig) host() *discordgo.Session {
	session := must(discordgo.New("Bot " + standin.Token))
	session.Client.Transport = redirect{must(url.Parse(r.URL()))}
	r.check(session.Open())
	r.t.Cleanup(func() { _ = session.Close() })
	must(session.ApplicationCommandCreate(standin.ApplicationID, "", &discordgo.ApplicationCommand{
		Name: "roll", Description: "Roll a die", Type: discordgo.ChatApplicationCommand,
	}))
	bot := r.start(must(New(Options{Session: session, APIURL: r.URL()})))
	r.until(func() bool { return bot.Ready() == nil && len(r.Commands()) == 2 })
	return session
}

func TestSharesAHostsSession(t *testing.T) {
	r, _ := idle(t)
	session := r.host()
	session.AddHandler(func(s *discordgo.Session, i *discordgo.InteractionCreate) {
		answer := &discordgo.InteractionResponseData{Content: "four", Components: []discordgo.MessageComponent{
			discordgo.ActionsRow{Components: []discordgo.MessageComponent{discordgo.Button{Label: "Again", CustomID: "again"}}},
		}}
		if i.Type == discordgo.InteractionApplicationCommand && i.ApplicationCommandData().Name == "roll" ||
			i.Type == discordgo.InteractionMessageComponent && i.MessageComponentData().CustomID == "again" {
			_ = s.InteractionRespond(i.Interaction, &discordgo.InteractionResponse{Type: discordgo.InteractionResponseChannelMessageWithSource, Data: answer})
		}
	})

	if again := r.press(r.ann, r.command("/roll").Message, "Again"); again.Message.Text != "four" {
		t.Errorf("the host's button gave %v", again.Message)
	}
	r.expect(r.ann.MentionRole(standin.General, "show the weather"), standin.Saying("sunny"))
	card := r.card(r.ann, "ring the bell")
	r.press(r.ann, card, "Approve")
	r.decided(card)
	r.wantCalls("GET /weather", "POST /bell")

	if n := r.Calls(standin.RouteCallback); n != 3 {
		t.Errorf("%d acknowledgements of 3 interactions", n)
	}
	if !slices.ContainsFunc(r.Commands(), func(c standin.Command) bool { return c.Name == "roll" }) || r.Gateway().Dials != 1 {
		t.Errorf("commands %v, gateway %+v", r.Commands(), r.Gateway())
	}
	if session.SyncEvents || !session.ShouldReconnectOnError || !session.ShouldRetryOnRateLimit || session.MaxRestRetries != 3 {
		t.Error("the host's settings were changed")
	}
}

func TestOfTwoReplicasThatReceiveAnInteractionOneAnswers(t *testing.T) {
	r, _ := idle(t)
	r.host()
	r.host()
	card := r.card(r.ann, "ring the bell")
	r.press(r.ann, card, "Approve")
	r.decided(card)
	if r.command("/countersign run write_note").Modal == nil {
		t.Error("no form opened")
	}
	r.converse()
	r.wantCalls("POST /bell", "GET /weather")
	if n, connected := r.Calls(standin.RouteCallback), r.Gateway().Connected; n != 2 || connected != 2 {
		t.Errorf("%d acknowledgements of 2 interactions, on %d connections", n, connected)
	}
}

func TestNewChecksItsOptions(t *testing.T) {
	t.Parallel()
	for name, options := range map[string]Options{
		"no token":  {Token: " \n"},
		"both":      {Token: "token", Session: must(discordgo.New("Bot token"))},
		"no scheme": {Token: "token", APIURL: "localhost:8080"},
	} {
		if _, err := New(options); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
	if got := must(New(Options{Token: " Bot token\r\n"})).rest.session.Token; got != "Bot token" {
		t.Errorf("a pasted token became %q", got)
	}
}
