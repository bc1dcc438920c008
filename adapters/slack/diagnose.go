package slack

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/internal/messages"
)

// scopes are the manifest's, each with what is lost without it.
var scopes = []struct {
	name, loss string
	optional   bool
}{
	{"app_mentions:read", "mentions do not arrive", false},
	{"channels:history", "follow-ups in public threads do not arrive, and a retried post there may appear twice", true},
	{"channels:read", "the requester is not told of an approver who is not in a public channel", true},
	{"chat:write", "the bot cannot answer", false},
	{"commands", "there is no slash command", true},
	{"files:write", "a result cannot be sent as a CSV file", true},
	{"groups:history", "follow-ups in private threads do not arrive, and a retried post there may appear twice", true},
	{"groups:read", "the requester is not told of an approver who is not in a private channel", true},
	{"im:history", "direct messages do not arrive", true},
	{"im:write", "a retried direct message may appear twice", true},
	{"mpim:history", "group messages do not arrive", true},
	{"usergroups:read", "nobody holds a role through a user group", true},
	{"users:read", "a member cannot be told from a guest, and everyone is refused", false},
	{"users:read.email", "only the addresses under people are known", true},
}

// Diagnose checks the tokens, the scopes, and that the bot can reach each channel and user group.
func (a *Adapter) Diagnose(ctx context.Context, checkup adapters.Checkup) []adapters.Finding {
	answer, err := a.api.AuthTestContext(ctx)
	findings := []adapters.Finding{finding("bot token", err, adviceBotToken)}
	if a.options.AppToken != "" {
		_, _, err := a.api.StartSocketModeContext(ctx)
		findings = append(findings, finding("app-level token", err, adviceAppToken))
	}
	if err != nil {
		return findings
	}
	findings = append(findings, checkScopes(answer.Header.Get("X-OAuth-Scopes"))...)
	for _, channel := range checkup.Channels {
		// Reading history shows membership with no scope beyond the manifest's.
		_, err := a.api.GetConversationHistoryContext(ctx, &slack.GetConversationHistoryParameters{ChannelID: channel, Limit: 1})
		found := finding("channel "+channel, err, advice(err).String())
		found.Warning = code(err) == "missing_scope"
		findings = append(findings, found)
	}
	for _, group := range checkup.Groups {
		members, err := a.api.GetUserGroupMembersContext(ctx, group)
		found := finding("user group "+group, err, advice(err).String())
		if err == nil && len(members) == 0 {
			found.Problem, found.Advice, found.Warning = "it has no members", "Add people to the user group.", true
		}
		findings = append(findings, found)
	}
	return findings
}

func finding(subject string, err error, adviceIfRefused string) adapters.Finding {
	found := adapters.Finding{Subject: subject}
	_, limited := errors.AsType[*adapters.RateLimitError](classify("", err))
	switch {
	case limited:
		found.Problem, found.Advice = "Slack's rate limit stopped the check", "Try again in a minute."
	case code(err) != "":
		found.Problem, found.Advice = "Slack answered "+code(err), adviceIfRefused
	case err != nil:
		found.Problem, found.Advice = "cannot reach Slack: "+err.Error(), adviceNetwork
	}
	return found
}

func checkScopes(header string) []adapters.Finding {
	if header == "" {
		return []adapters.Finding{{Subject: "scopes", Problem: "Slack did not list them", Advice: "Compare the app's bot scopes with the manifest.", Warning: true}}
	}
	granted := strings.Split(strings.ReplaceAll(header, " ", ""), ",")
	var findings []adapters.Finding
	for _, scope := range scopes {
		if !slices.Contains(granted, scope.name) {
			findings = append(findings, adapters.Finding{
				Subject: "scope " + scope.name, Problem: "it is missing, so " + scope.loss, Advice: messages.SlackAddScope(scope.name).String(), Warning: scope.optional,
			})
		}
	}
	if len(findings) == 0 {
		return []adapters.Finding{{Subject: "scopes"}}
	}
	return findings
}
