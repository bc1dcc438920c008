//go:build linux

package e2e

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign-bot/countersign/core"
	slack "github.com/countersign-bot/countersign/internal/testkit/standin/slack"
)

type asCoder struct{}

func (asCoder) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+coderToken)
	return client.Transport.RoundTrip(request)
}

func TestAgentsWriteIsApprovedInSlack(t *testing.T) {
	t.Parallel()
	ctx, workspace, api := patient(t), newSlack(t), startStub(t, &stub{})
	workspace.SetChannel(slack.Channel{ID: "C1"})
	shared := slices.Concat(database(t), api.env())
	b := startBot(t, ticketsConfig, slices.Concat(shared, workspace.env()))

	for ticket, transport := range map[string]sdk.Transport{
		"over-http":  &sdk.StreamableClientTransport{Endpoint: "http://" + b.address + "/mcp", HTTPClient: &http.Client{Transport: asCoder{}}},
		"over-stdio": &sdk.CommandTransport{Command: botCommand(t, shared, "mcp", "-c", ticketsConfig)},
	} {
		session := must(sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(ctx, transport, nil))(t)
		use := func(want core.Status, tool, args string) (result core.Result) {
			text := must(session.CallTool(ctx, &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(args)}))(t).Content[0].(*sdk.TextContent).Text
			if check(t, json.Unmarshal([]byte(text), &result)); result.Status != want {
				t.Fatalf("%s: %s gave %s", ticket, tool, text)
			}
			return result
		}
		asked := use(core.StatusNeedsConfirmation, "create_ticket", `{"id":"`+ticket+`","title":"Disk full"}`).Confirmation
		card := must(workspace.Wait(ctx, "C1", "", slack.Saying("Ticket "+ticket)))(t)
		if !strings.Contains(card.Content(), "coder") || api.count(ticket) != 0 {
			t.Errorf("%d writes, and the card reads:\n%s", api.count(ticket), card.Content())
		}
		check(t, workspace.Person("U1").Press(ctx, card, "Approve"))
		done := use(core.StatusCompleted, "countersign-status", `{"confirmation":"`+asked.ID+`","wait_seconds":50}`)
		if string(done.Data) != `{"ok":true}` || api.count(ticket) != 1 {
			t.Errorf("%d writes, and the data %s", api.count(ticket), done.Data)
		}
		check(t, session.Close())
	}
}
