// Package lobby is Countersign's adapter for Lobby, a made-up chat service that speaks
// JSON over HTTP. It shows all that a platform has to write: a transport (this file), a
// decoder and a renderer.
package lobby

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/countersign-bot/countersign/adapters"
)

// Adapter is an [adapters.Platform].
type Adapter struct {
	// URL is the origin of the Lobby server.
	URL string
}

// Traits gives Lobby's sizes. The hub fits everything to them.
func (a *Adapter) Traits() adapters.Traits {
	return adapters.Traits{
		Name:    "lobby",
		Command: "/bot",
		Limits:  adapters.Limits{Message: maxHTML, Options: maxChoices, FormFields: maxInputs},
	}
}

// Listen polls for events. Lobby offers each one again until it is acknowledged.
func (a *Adapter) Listen(ctx context.Context, inlet *adapters.Inlet) error {
	for ctx.Err() == nil {
		if err := a.poll(ctx, inlet); err == nil {
			inlet.SetHealth(nil)
		} else if ctx.Err() == nil {
			inlet.SetHealth(err)
			select {
			case <-ctx.Done():
			case <-time.After(time.Second):
			}
		}
	}
	return nil
}

func (a *Adapter) poll(ctx context.Context, inlet *adapters.Inlet) error {
	var events []event
	if err := a.call(ctx, http.MethodGet, "/events", nil, &events); err != nil {
		return err
	}
	for _, e := range events {
		err := inlet.Receive(ctx, e.decode(), func(ack adapters.Ack) error {
			return a.call(ctx, http.MethodPost, "/events/"+e.ID+"/ack", renderAck(ack), nil)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Post relies on Lobby's nonce, which makes a repeat return the first message.
func (a *Adapter) Post(ctx context.Context, post adapters.Post) (string, error) {
	out := a.render(post.Message)
	out.Room, out.Nonce = post.Place.Channel, post.Key
	switch post.Audience {
	case adapters.AudiencePrivate:
		out.OnlyFor = post.User
	case adapters.AudienceDirect:
		out.Room = directRoom + post.User
	}
	err := a.call(ctx, http.MethodPost, "/messages", out, &out)
	return out.ID, err
}

// Update works by id, for private messages too.
func (a *Adapter) Update(ctx context.Context, ref adapters.Ref, m adapters.Message) error {
	return a.call(ctx, http.MethodPut, "/messages/"+ref.ID, a.render(m), nil)
}

// Delete removes a message.
func (a *Adapter) Delete(ctx context.Context, ref adapters.Ref) error {
	return a.call(ctx, http.MethodDelete, "/messages/"+ref.ID, nil, nil)
}

// call sorts failures into the kinds that the hub acts on, and never retries.
func (a *Adapter) call(ctx context.Context, method, path string, in, out any) error {
	body, err := json.Marshal(in)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, method, a.URL+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()

	refusal := fmt.Errorf("%s %s: %s", method, path, response.Status)
	switch status := response.StatusCode; {
	case status == http.StatusGone:
		return adapters.ErrMessageGone
	case status == http.StatusTooManyRequests:
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		return &adapters.RateLimitError{Wait: time.Duration(max(seconds, 1)) * time.Second}
	case status >= http.StatusInternalServerError:
		return refusal
	case status >= http.StatusBadRequest:
		return &adapters.PermanentError{Err: refusal, Advice: "Check that the bot is in the room."}
	case out == nil:
		return nil
	}
	return json.NewDecoder(response.Body).Decode(out)
}
