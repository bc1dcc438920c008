package adapters

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// reply is a result on its way to a person.
type reply struct {
	key    string
	result core.Result
	// origin is the job that it answers. News has the zero job.
	origin job
	// to is the person and the conversation.
	to Event
	// layout is in the result's language.
	layout layout
}

func readReply(delivery state.Delivery) (reply, error) {
	r := reply{key: delivery.Key}
	err := json.Unmarshal(delivery.Result, &r.result)
	if delivery.ReplyTo != "" {
		err = errors.Join(err, json.Unmarshal([]byte(delivery.ReplyTo), &r.origin))
	}
	if r.to = r.origin.Event; delivery.ReplyTo == "" {
		r.to = Event{ID: delivery.Key, From: Sender{User: delivery.To.User, Name: delivery.To.Name}}
	}
	// A prompt may have been answered from a direct message. What follows belongs where it was asked.
	if place := placeOf(delivery.Place); place.Channel != "" && place != r.to.Place {
		r.to.Place, r.to.Direct = place, false
	}
	return r, err
}

func (r reply) private() bool {
	return r.result.Private || r.result.Status == core.StatusFailed || r.result.AskAgain || r.result.Connect != "" ||
		r.to.Kind == EventCommand && (r.origin.Call == callHelp || r.origin.Call == callCancel)
}

// atMostOnce reports a refused press, which pressing again would explain again.
func (r reply) atMostOnce() bool {
	return r.result.Error != nil && r.to.Kind == EventPress && len(r.result.Data) == 0 && r.result.Connect == ""
}

// addresseeOf names the person where others could not tell whom an answer is for:
// it is neither in their thread nor a reply to their message.
func addresseeOf(to Event) string {
	if to.Kind == EventMessage || to.Direct || to.Private || to.Place.Thread != "" {
		return ""
	}
	return nameOf(core.Person{User: to.From.User, Name: to.From.Name})
}

func (r reply) audiences() []Audience {
	switch {
	case r.to.Place.Channel == "":
		return []Audience{AudienceDirect}
	case r.private() && r.origin.Call == "":
		// Nobody is waiting for news, and a private message in a channel would be missed.
		return []Audience{AudienceDirect, AudiencePrivate}
	case r.private():
		return privateAudiences(r.to)
	}
	return publicAudiences
}

// filterOverheard returns what is worth saying about a message that the bot only overheard.
func (r reply) filterOverheard() (said core.Result, send bool) {
	result := r.result
	if !r.to.Overheard || r.origin.Call != callChat {
		return result, true
	}
	if unchanged := r.origin.Waiting != "" && r.origin.Waiting == promptKey(result); !unchanged || result.Error != nil {
		byModel := slices.ContainsFunc(result.Parts, func(part core.Part) bool { return part.Kind == core.PartMarkdown })
		if result.Status != core.StatusReplied || byModel || result.Private || result.List != nil {
			return result, true
		}
		// With no model, any question has the pending card read out. It may have been for a colleague, so only its sender hears that.
		result.Private = true
		opening := r.layout.say(messages.CardSays)
		return result, slices.ContainsFunc(result.Parts, func(part core.Part) bool { return strings.HasPrefix(part.Text, opening) })
	}
	// The prompt is still on screen. A bad answer cannot be told from chatter, so only its sender hears why it will not do.
	return core.Result{Status: core.StatusReplied, Language: result.Language, Parts: result.Parts, Private: true}, result.Selection == nil
}

func placeOf(place state.Place) Place {
	return Place{Workspace: place.Workspace, Channel: place.Channel, Thread: place.Thread}
}
