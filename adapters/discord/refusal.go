package discord

import (
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/bwmarrin/discordgo"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/internal/messages"
)

const codeNoReplyWithoutHistory = 160002

// refusal is any answer of Discord's but a success or a rate limit.
type refusal struct {
	status  int
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (r *refusal) Error() string {
	return fmt.Sprintf("HTTP %d from Discord: %s (code %d)", r.status, r.Message, r.Code)
}

var advice = map[int]messages.Message{
	discordgo.ErrCodeUnknownChannel:               messages.DiscordCheckChannel,
	discordgo.ErrCodeMissingAccess:                messages.DiscordAllowViewing,
	discordgo.ErrCodeMissingPermissions:           messages.DiscordAllowPosting,
	discordgo.ErrCodeCannotSendMessagesToThisUser: messages.DiscordAllowDirect,
	50278:  messages.DiscordNoSharedServer,
	240000: messages.DiscordBlockedLink,
	160005: messages.DiscordUnlockThread,
	200000: messages.DiscordAutoMod,
}

func (r *refusal) classify() error {
	// What waits to be posted should outlive a bad token, so that error is an ordinary one.
	if r.status/100 != 4 || r.status == http.StatusRequestTimeout || tokenRefused(r) {
		return r
	}
	return &adapters.PermanentError{Err: messages.Advised{Err: r, Advice: advice[r.Code]}, Advice: advice[r.Code].String()}
}

func tokenRefused(err error) bool {
	refused, ok := errors.AsType[*refusal](err)
	return ok && refused.status == http.StatusUnauthorized && refused.Code == 0
}

func hasCode(err error, codes ...int) bool {
	refused, ok := errors.AsType[*refusal](err)
	return ok && slices.Contains(codes, refused.Code)
}

func permanent(err error) bool {
	return errors.As(err, new(*adapters.PermanentError))
}
