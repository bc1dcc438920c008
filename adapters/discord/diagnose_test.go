package discord

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/adapters"
	standin "github.com/countersign-bot/countersign/internal/testkit/standin/discord"
)

func problems(t *testing.T, findings []adapters.Finding) []string {
	t.Helper()
	var found []string
	for _, f := range findings {
		if f.Problem != "" {
			found = append(found, f.Subject+": "+f.Problem)
		}
		if (f.Problem == "") != (f.Advice == "") {
			t.Errorf("a problem and its advice go together: %+v", f)
		}
	}
	return found
}

func TestDiagnose(t *testing.T) {
	r, a := idle(t)
	r.AddRole(financeRole, "finance")
	r.AddChannel("31", "secret")
	thread := r.AddThread(standin.Approvals)
	checkup := adapters.Checkup{Channels: []string{standin.General, "31", thread}, Groups: []string{financeRole, standin.GuildID}}

	findings := a.Diagnose(r.ctx, checkup)
	invite := "invite link: https://discord.com/oauth2/authorize?client_id=" + standin.ApplicationID + "&scope=bot+applications.commands&permissions=274878024704"
	if got := problems(t, findings); len(got) > 0 || !slices.Contains(findings, adapters.Finding{Subject: invite}) {
		t.Errorf("a sound set-up: %+v", findings)
	}

	r.Deny("31", standin.ViewChannel)
	r.Deny(standin.Approvals, standin.EmbedLinks|standin.SendInThreads)
	checkup.Channels, checkup.Groups = append(checkup.Channels, "404"), append(checkup.Groups, "405")
	want := []string{
		"channel 31: The bot cannot see it.",
		"channel " + thread + ": The bot lacks Send Messages in Threads, Embed Links.",
		"channel 404: Discord has no such channel.",
		"role 405: None of the bot's servers has this role.",
	}
	if got := problems(t, a.Diagnose(r.ctx, checkup)); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}

	r.Inject(standin.Fault{Route: standin.RouteRoles, Status: http.StatusForbidden})
	doubts := problems(t, a.Diagnose(r.ctx, adapters.Checkup{Channels: []string{standin.General}, Groups: []string{financeRole}}))
	if strings.Count(strings.Join(doubts, "\n"), "could not be checked") != 3 {
		t.Errorf("what cannot be checked must not pass: %q", doubts)
	}

	r.Revoke()
	if got := problems(t, a.Diagnose(r.ctx, checkup)); !slices.Equal(got, []string{"bot token: Discord refused it."}) {
		t.Errorf("got %q", got)
	}
}

func TestDiagnoseKnowsTheApplicationsTraps(t *testing.T) {
	t.Parallel()
	if got := checkApplication(application{Endpoint: "https://example.com"}, false, nil); got.Problem == "" || got.Warning {
		t.Errorf("an interactions endpoint: %+v", got)
	}
	if got := checkApplication(application{Public: true}, false, nil); got.Problem == "" || !got.Warning {
		t.Errorf("a public bot: %+v", got)
	}
	if got := checkApplication(application{Public: true}, true, nil); got.Problem != "" {
		t.Errorf("a public bot that knows the team's servers: %+v", got)
	}
	for installs, warns := range map[string]bool{`{"0":{}}`: false, `{"0":{},"1":{"oauth2_install_params":{}}}`: true} {
		if got := checkApplication(*parse[application](t, []byte(`{"integration_types_config":`+installs+`}`)), false, nil); got.Warning != warns {
			t.Errorf("%s: %+v", installs, got)
		}
	}
}

func TestDiagnoseFindsAMediaChannelAndAServerWithoutTheBot(t *testing.T) {
	r, a := idle(t)
	r.AddMediaChannel("32")
	a.guilds.named = []string{standin.GuildID, "77"}
	want := []string{"server 77: The bot is not in it.", "channel 32: It is a category, a forum or a media channel, which takes no messages."}
	if got := problems(t, a.Diagnose(r.ctx, adapters.Checkup{Channels: []string{"32"}})); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	a.guilds.named = nil
	if got := (&diagnosis{Adapter: a}).checkTeam([]guild{{ID: "1"}, {ID: "2"}}); len(got) != 1 || !strings.Contains(got[0].Advice, "DISCORD_SERVERS") {
		t.Errorf("in two servers, with none named: %+v", got)
	}
}

func TestRefusalsComeWithAdvice(t *testing.T) {
	t.Parallel()
	for code, want := range map[int]string{50278: "Join a server", 240000: "harmful links"} {
		got, _ := errors.AsType[*adapters.PermanentError]((&refusal{status: http.StatusForbidden, Code: code}).classify())
		if got == nil || !strings.Contains(got.Advice, want) {
			t.Errorf("%d gave %+v", code, got)
		}
	}
}
