package web_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/adapters/adaptertest"
	"github.com/countersign-bot/countersign/adapters/discord"
	"github.com/countersign-bot/countersign/adapters/mcp"
	"github.com/countersign-bot/countersign/adapters/slack"
	discordstandin "github.com/countersign-bot/countersign/internal/testkit/standin/discord"
	slackstandin "github.com/countersign-bot/countersign/internal/testkit/standin/slack"
)

func (b branch) await(what string, holds func() bool) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("gave up waiting for %s\n%s", what, b.reads("/ops/audit"))
		}
	}
}

// approveInChat presses Approve on the card that holds a text, and returns the record's id once it is done.
func (b branch) approveInChat(chat adaptertest.Driver, user, text string) string {
	b.t.Helper()
	var card adaptertest.Seen
	b.await("the card for "+text, func() bool {
		return slices.ContainsFunc(chat.Messages(), func(seen adaptertest.Seen) bool {
			card = seen
			return seen.OnlyFor == "" && strings.Contains(seen.Text, text) && slices.Contains(seen.Buttons, "Approve")
		})
	})
	b.reads("/ops/", text)
	must(b.t, chat.Press(user, card, "Approve"))
	var ids []string
	b.await("its outcome", func() bool {
		ids, _ = b.list("/ops/audit?q=done+" + text)
		return len(ids) == 1
	})
	return ids[0]
}

func TestOperatorViewShowsRecordsFromSlackDiscordAndMCP(t *testing.T) {
	t.Parallel()
	b := postgresBranch(t)
	workspace, guild := slackstandin.Start(slackstandin.Options{Deadline: patience}), discordstandin.New(discordstandin.Options{Deadline: patience})
	t.Cleanup(workspace.Close)
	t.Cleanup(guild.Close)
	onSlack, err := slack.New(slack.Options{BotToken: slackstandin.BotToken, AppToken: slackstandin.AppToken, APIURL: workspace.APIURL()})
	must(t, err)
	onDiscord, err := discord.New(discord.Options{Token: discordstandin.Token, APIURL: guild.URL()})
	must(t, err)
	inSlack, inDiscord := workspace.Driver(onSlack), guild.Driver(t, onDiscord)
	workspace.Person("U01").Named("Sam Lee")
	hub, err := adapters.New(b.engine, adapters.Options{Logger: quiet(t)}, onSlack, onDiscord)
	must(t, err)
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error, 1)
	go func() { stopped <- hub.Run(ctx) }()
	t.Cleanup(func() {
		stop()
		must(t, <-stopped)
	})
	b.await("the platforms", func() bool { return hub.Ready() == nil && len(guild.Commands()) > 0 })

	leaveMemo := func(chat adaptertest.Driver, user, text string) string {
		must(t, chat.Command(user, chat.Stage().Channel, "run note"))
		b.await("the form", func() bool { _, open := chat.Form(user); return open })
		must(t, chat.Submit(user, map[string]string{"Text": text}))
		return b.approveInChat(chat, user, text)
	}
	fromSlack, fromDiscord := leaveMemo(inSlack, "U01", "ada@example.com"), leaveMemo(inDiscord, "102", "nada@example.com")

	agents := mcp.Handler(b.engine, mcp.Options{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Set("Authorization", "Bearer a-token-for-CODER_TOKEN")
		agents.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.StreamableClientTransport{Endpoint: server.URL}, nil)
	must(t, err)
	t.Cleanup(func() { _ = session.Close() })
	_, err = session.CallTool(t.Context(), &sdk.CallToolParams{Name: "note", Arguments: values{"text": "kim@example.com"}})
	must(t, err)
	fromAgent := b.approveInChat(inSlack, "U02", "kim@example.com")

	b.finds("q=ada@example.com", fromSlack)
	b.finds("person=sam", fromSlack)
	b.finds("person=U01", fromSlack)
	b.finds("person=fay", fromDiscord, fromAgent)
	b.finds("person=discord:user:102", fromDiscord, fromAgent)
	b.finds("person=coder", fromAgent)
	b.finds("person=dana", fromAgent)
	b.reads("/ops/confirmations/"+fromSlack, "Requested by Sam Lee", "Approved by Sam Lee", "slack:channel:C0GENERAL", "HTTP 200")
	b.reads("/ops/confirmations/"+fromDiscord, "Approved by user102", "discord:user:102", "discord:channel:"+discordstandin.General)
	b.reads("/ops/confirmations/"+fromAgent, "Requested by dana, through the agent coder", "1 from finance", "slack:user:U02")
}
