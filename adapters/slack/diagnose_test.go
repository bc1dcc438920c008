package slack

import (
	"slices"
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/adapters"
	standin "github.com/countersign-bot/countersign/internal/testkit/standin/slack"
)

// wantAdvice fails unless exactly these subjects have a problem, each with these words in its advice.
func (w *workspace) wantAdvice(checkup adapters.Checkup, want map[string]string) {
	w.t.Helper()
	problems := slices.DeleteFunc(w.adapter.Diagnose(w.ctx, checkup), func(f adapters.Finding) bool { return f.Problem == "" })
	unwanted := func(f adapters.Finding) bool {
		return want[f.Subject] == "" || !strings.Contains(f.Advice, want[f.Subject])
	}
	if len(problems) != len(want) || slices.ContainsFunc(problems, unwanted) {
		w.t.Errorf("found %+v, want %q", problems, want)
	}
}

func TestDiagnosisSaysHowToMend(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, overSocket, standin.Options{Scopes: manifestScopes(t)})
	w.SetGroup("S0FINANCE", "U01")
	w.SetGroup("S0EMPTY")
	w.SetChannel(standin.Channel{ID: "C0OUT", WithoutBot: true})
	w.wantAdvice(adapters.Checkup{Channels: []string{general, "C0OUT", "C0TYPO"}, Groups: []string{"S0FINANCE", "S0EMPTY", "S0TYPO"}}, map[string]string{
		"channel C0OUT": "/invite", "channel C0TYPO": "id", "user group S0EMPTY": "Add people", "user group S0TYPO": "id",
	})
	w.Fail("auth.test", standin.Fault{Status: 502})
	w.wantAdvice(adapters.Checkup{}, map[string]string{"bot token": "network"})
	w.Revoke(standin.BotToken)
	w.Revoke(standin.AppToken)
	w.wantAdvice(adapters.Checkup{Channels: []string{general}}, map[string]string{"bot token": "SLACK_BOT_TOKEN", "app-level token": "SLACK_APP_TOKEN"})
}

func TestDiagnosisMissesEachScopeOfTheManifest(t *testing.T) {
	t.Parallel()
	all := manifestScopes(t)
	for i, scope := range all {
		w := newWorkspace(t, overSocket, standin.Options{Scopes: slices.Concat(all[:i], all[i+1:])})
		w.wantAdvice(adapters.Checkup{}, map[string]string{"scope " + scope: scope})
	}
}
