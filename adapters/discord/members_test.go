package discord

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/internal/messages"
	standin "github.com/countersign-bot/countersign/internal/testkit/standin/discord"
)

var refusedAsOutsider = standin.Saying(messages.OutsiderRefused.String())

func TestSomeoneWhoHasLeftTheServerNeitherAsksNorApproves(t *testing.T) {
	r, _ := running(t)
	card := r.expect(r.ann.DM("ring the bell"), standin.WithButton("Approve"))
	r.ann.Leave()
	r.press(r.ann, card, "Approve")
	r.until(func() bool {
		return len(r.calls()) > 0 || slices.ContainsFunc(r.Messages(card.Channel), standin.Saying("outside"))
	})
	r.wantCalls()
	r.expect(r.ann.DM("show the weather"), refusedAsOutsider)
	r.wantCalls()
}

func TestADirectMessageWaitsWhileMembershipIsInDoubt(t *testing.T) {
	r, a := idle(t)
	r.Inject(standin.Fault{Route: standin.RouteMember, Status: http.StatusForbidden, Times: -1})
	direct := adapters.Event{Kind: adapters.EventMessage, From: adapters.Sender{User: r.ann.ID}, Direct: true}
	if got, err := a.Resolve(r.ctx, direct); err == nil {
		t.Errorf("it went on as %+v", got.From)
	}
	r.Heal()
	a.guilds.named = []string{"77", standin.GuildID}
	if got := must(a.Resolve(r.ctx, direct)); got.From.External {
		t.Error("a member of one of the team's servers is external")
	}
}

func TestOnlyTheNamedServersAreTheTeams(t *testing.T) {
	t.Parallel()
	r := newRig(t, standin.Options{})
	r.start(must(New(Options{Token: standin.Token, APIURL: r.URL(), Servers: "77, 78"})))
	r.until(func() bool { return len(r.Commands()) > 0 })
	r.expect(r.command("/countersign ask show the weather").Since, refusedAsOutsider)
	r.expect(r.ann.DM("show the weather"), refusedAsOutsider)
	last := r.Messages(r.ann.DMChannel())
	r.ann.Mention(standin.General, "show the weather")
	r.expect(last[len(last)-1], refusedAsOutsider)
	r.wantCalls()
	if _, err := New(Options{Token: standin.Token, APIURL: r.URL(), Servers: "Our team"}); err == nil || !strings.Contains(err.Error(), "Copy Server ID") {
		t.Errorf("a server's name gave %v", err)
	}
}

func TestAUserInstallReachesNothing(t *testing.T) {
	r, _ := running(t)
	if got := r.Commands()[0]; !slices.Equal(got.Installs, []int{0}) || !slices.Equal(got.Contexts, []int{0, 1}) {
		t.Errorf("the command is registered for %v in %v", got.Installs, got.Contexts)
	}
	for owners, want := range map[string]bool{`{"1":"3"}`: true, `{"0":"2","1":"3"}`: false, `{"0":"2"}`: false} {
		if got := parse[interaction](t, fmt.Appendf(nil, `{"guild_id":"2","authorizing_integration_owners":%s}`, owners)).withoutBot(); got != want {
			t.Errorf("%s gave %t", owners, got)
		}
	}
}

func TestAQuestionInAChannelAsksForAReply(t *testing.T) {
	r, _ := running(t)
	question := r.expect(r.ann.Mention(standin.General, "write a note"), standin.WithButton("Open form"))
	if strings.Contains(question.Text, "here") || !strings.Contains(question.Text, "Reply to this message") {
		t.Errorf("in a channel it asks %q", question.Text)
	}
	r.expect(r.ann.Reply(question, "`milk`"), standin.Saying(`{"text":"milk"}`))
	if direct := r.expect(r.ann.DM("write a note"), standin.WithButton("Open form")); !strings.HasSuffix(direct.Text, "Type your answer.") {
		t.Errorf("in a direct message it asks %q", direct.Text)
	}
}
