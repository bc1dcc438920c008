package discord

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/bwmarrin/discordgo"

	"github.com/countersign-bot/countersign/adapters"
)

const (
	ackDeadline = 3 * time.Second
	// Discord allows 15 minutes. The margin is for replicas' clocks.
	tokenLife = 14 * time.Minute
)

// ticket is how to answer an interaction later, from any replica. The hub stores it sealed.
type ticket struct {
	Application string    `json:"app"`
	Token       string    `json:"token"`
	Received    time.Time `json:"at"`
	// Placeholder means that the token's original message is a "thinking" one, and not the message pressed.
	Placeholder bool `json:"placeholder,omitempty"`
}

func (i *interaction) ticket() ticket {
	return ticket{Application: i.ApplicationID, Token: i.Token, Received: time.Now(), Placeholder: i.Message.ID == ""}
}

func (t ticket) String() string {
	data, _ := json.Marshal(t) // it holds nothing that can fail
	return string(data)
}

func readTicket(text string) (ticket, error) {
	var t ticket
	if json.Unmarshal([]byte(text), &t) != nil || time.Since(t.Received) > tokenLife {
		return t, &adapters.PermanentError{Err: errors.New("no live interaction to answer through")}
	}
	return t, nil
}

func (t ticket) webhook() string  { return route("webhooks", t.Application, t.Token) }
func (t ticket) original() string { return t.webhook() + "/messages/@original" }

// acknowledging holds back this replica's answers to an interaction until done is called.
func (a *Adapter) acknowledging(token string) (done func()) {
	acknowledged := make(chan struct{})
	a.unacknowledged.Store(token, acknowledged)
	return func() {
		a.unacknowledged.Delete(token)
		close(acknowledged)
	}
}

// answer calls an interaction's webhook, which exists only once the interaction is acknowledged.
func (a *Adapter) answer(ctx context.Context, t ticket, method, path string, body any) error {
	if acknowledged, inHand := a.unacknowledged.Load(t.Token); inHand {
		select {
		case <-acknowledged.(chan struct{}):
		case <-ctx.Done():
		}
	}
	err := a.rest.call(ctx, method, path, body, nil)
	if hasCode(err, discordgo.ErrCodeUnknownWebhook, discordgo.ErrCodeUnknownMessage) && time.Since(t.Received) < 2*ackDeadline {
		// Another replica may be about to acknowledge it.
		return &adapters.RateLimitError{Wait: ackDeadline / 12}
	}
	return err
}

type callback struct {
	Type discordgo.InteractionResponseType `json:"type"`
	Data any                               `json:"data,omitempty"`
}

func firstResponse(i *interaction, ack adapters.Ack) callback {
	switch {
	case i.Type == discordgo.InteractionApplicationCommandAutocomplete:
		return callback{discordgo.InteractionApplicationCommandAutocompleteResult, renderChoices(ack.Suggestions)}
	case ack.Form != nil:
		return callback{discordgo.InteractionResponseModal, renderForm(*ack.Form)}
	case i.ticket().Placeholder:
		private := map[string]discordgo.MessageFlags{"flags": discordgo.MessageFlagsEphemeral}
		return callback{discordgo.InteractionResponseDeferredChannelMessageWithSource, private}
	}
	return callback{Type: discordgo.InteractionResponseDeferredMessageUpdate}
}

// acknowledge tries for as long as Discord would take it: nobody else will, and a second one does no harm.
func (a *Adapter) acknowledge(ctx context.Context, i *interaction, ack adapters.Ack) error {
	if ack.Duplicate {
		return nil
	}
	trying, cancel := context.WithTimeout(ctx, ackDeadline)
	defer cancel()
	err := persist(trying, func() error {
		return a.rest.call(ctx, http.MethodPost, route("interactions", i.ID, i.Token, "callback"), firstResponse(i, ack), nil)
	})
	if hasCode(err, discordgo.ErrCodeInteractionHasAlreadyBeenAcknowledged) {
		return nil
	}
	return err
}

// Dismiss deletes the "thinking" message of a command that was answered elsewhere.
func (a *Adapter) Dismiss(ctx context.Context, interaction string) error {
	t, err := readTicket(interaction)
	if err == nil && t.Placeholder {
		err = a.answer(ctx, t, http.MethodDelete, t.original(), nil)
	}
	if permanent(err) {
		return nil
	}
	return err
}

func (a *Adapter) postPrivate(ctx context.Context, post adapters.Post) error {
	t, err := readTicket(post.Interaction)
	if err != nil {
		return err
	}
	content := render(post.Message)
	if t.Placeholder && post.Part == 0 {
		if err := a.answer(ctx, t, http.MethodPatch, t.original(), content); !hasCode(err, discordgo.ErrCodeUnknownMessage) {
			return err
		}
	}
	content.Flags |= discordgo.MessageFlagsEphemeral
	return a.answer(ctx, t, http.MethodPost, t.webhook(), content)
}
