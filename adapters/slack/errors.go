package slack

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/slack-go/slack"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/internal/messages"
)

const (
	adviceBotToken = "Reinstall the app, copy the Bot User OAuth Token from its OAuth & Permissions page into SLACK_BOT_TOKEN, and restart."
	adviceAppToken = "Turn Socket Mode on, make an app-level token with connections:write on the app's Basic Information page, put it in SLACK_APP_TOKEN, and restart."
	adviceNetwork  = "Check the network, any proxy, and SLACK_API_URL if it is set."

	// unstatedWait is for a rate limit that comes with no Retry-After.
	unstatedWait = 5 * time.Second
)

var adviceByCode = map[string]messages.Message{
	"not_in_channel":        messages.SlackInvite,
	"channel_not_found":     messages.Sentences(messages.SlackCheckChannel, messages.SlackInvite),
	"is_archived":           messages.SlackUnarchive,
	"restricted_action":     messages.SlackAllowPosting,
	"messages_tab_disabled": messages.SlackMessagesTab,
	"missing_scope":         messages.SlackAddMissingScope,
	"no_such_subteam":       messages.SlackCheckGroup,
	"plan_upgrade_required": messages.SlackPaidPlan,
}

// code is Slack's name for a refusal, or empty if err is none.
func code(err error) string {
	refusal, _ := errors.AsType[slack.SlackErrorResponse](err)
	return refusal.Err
}

func refusesToken(err error) bool {
	switch code(err) {
	case "invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive", "not_allowed_token_type":
		return true
	}
	return false
}

// outcome is [classify] for a call made with the bot token, whose state it also reports.
func (a *Adapter) outcome(method string, err error) error {
	if refusesToken(err) {
		// Not permanent, so that what is queued can go out once the token is replaced.
		err = fmt.Errorf("SLACK_BOT_TOKEN was refused (%w). %s", err, adviceBotToken)
		a.health.setToken(err)
		return err
	}
	if err == nil {
		a.health.setToken(nil)
	}
	return classify(method, err)
}

// classify turns the library's error into one that tells the hub whether to wait, retry or stop.
func classify(method string, err error) error {
	if err == nil {
		return nil
	}
	if limited, ok := errors.AsType[*slack.RateLimitedError](err); ok {
		return &adapters.RateLimitError{Wait: max(limited.RetryAfter, time.Second)}
	}
	if transport, ok := errors.AsType[*url.Error](err); ok {
		err = transport.Err // The address of a response_url is a secret.
	}
	status, _ := errors.AsType[slack.StatusCodeError](err)
	err = fmt.Errorf("%s: %w", method, err)
	switch code := code(err); {
	case status.Code == http.StatusTooManyRequests, code == "ratelimited", code == "rate_limited":
		return &adapters.RateLimitError{Wait: unstatedWait}
	case code == "internal_error", code == "fatal_error", code == "service_unavailable", code == "request_timeout",
		code == "update_failed", code == "team_added_to_org", code == "org_login_required", code == "external_channel_migrating",
		status.Code == http.StatusRequestTimeout:
		return err
	case code != "", status.Code/100 == 4, status.Code == http.StatusNotImplemented:
		return &adapters.PermanentError{Err: messages.Advised{Err: err, Advice: advice(err)}, Advice: advice(err).String()}
	}
	return err
}

func advice(err error) messages.Message {
	refusal, _ := errors.AsType[slack.SlackErrorResponse](err)
	if refusal.Err == "missing_scope" && refusal.Needed != "" {
		return messages.SlackAddScope(refusal.Needed)
	}
	if known, ok := adviceByCode[refusal.Err]; ok {
		return known
	}
	return messages.SlackRefused
}

func permanent(err error) bool {
	_, is := errors.AsType[*adapters.PermanentError](err)
	return is
}
