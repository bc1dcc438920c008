package core

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/countersign-bot/countersign/core/internal/access"
	"github.com/countersign-bot/countersign/core/internal/conversation"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/core/internal/signin"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/publicnet"
	"github.com/countersign-bot/countersign/internal/state"
)

// SignsIn reports whether people connect to an API by signing in, and not by giving a token.
func (e *Engine) SignsIn(api string) bool { return e.tokens.SignsIn(e.config.Load().Catalog.APIs[api]) }

// SignInHandler serves the pages on which people sign in. Mount it at /oauth/, where [Options.PublicURL] leads.
func (e *Engine) SignInHandler() http.Handler {
	return signin.Site{Tickets: e.tickets(), Tokens: e.tokens, Config: e.config.Load, Connected: e.signedIn, Log: e.log}.Handler()
}

func (e *Engine) tickets() signin.Tickets {
	return signin.Tickets{Store: e.store, Keys: e.services.Keys, Random: e.services.Random}
}

// readPublicURL returns the address with no slash at its end.
func readPublicURL(address string) (string, error) {
	parsed, err := url.Parse(address)
	switch {
	case address == "":
		return "", nil
	case err != nil || parsed.Hostname() == "" || parsed.User != nil || strings.ContainsAny(address, "?#"):
	case parsed.Scheme == "https", parsed.Scheme == "http" && publicnet.IsLoopback(parsed.Hostname()):
		return strings.TrimRight(parsed.String(), "/"), nil
	}
	return "", errors.New("it must be an address such as https://bot.example.com, with no query; http is only for loopback")
}

// linkReply is the answer to Connect. A caller who waits for the result gets their link from [invocation.withLink].
func (e *Engine) linkReply(ctx context.Context, c *conversation.Conversation, r CredentialRequest) (reply.Reply, error) {
	if !c.Queued {
		return reply.Reply{Status: reply.Replied, Connect: r.API}.Privately(), nil
	}
	if err := c.CountMessage(ctx); err != nil {
		return reply.Reply{}, err
	}
	r.Caller.Locale = c.Language().Tag()
	link, err := e.newLink(ctx, r.Caller, r.API)
	return sayLink(r.API, link), err
}

func sayLink(api, link string) reply.Reply {
	return reply.Say(reply.Replied, messages.SignInLink(api)).Then(reply.Link(link)).Privately()
}

// withLink adds a link to a result that asks its caller to sign in. It comes after the receipt, so a repeat of the call gets a
// fresh one. A queued result has none: its Connect button asks for one when it is needed.
func (in *invocation) withLink(ctx context.Context, result Result) (Result, error) {
	if in.Queued || result.Form != nil || !in.engine.tokens.SignsIn(in.Catalog.APIs[result.Connect]) {
		return result, nil
	}
	if may := access.New(in.Catalog, in.Platforms, in.Trace).MayConnect(in.Caller.Party, result.Connect) == nil; !may {
		return result, nil
	}
	caller, language := in.caller, cmp.Or(in.Catalog.Assistant.Languages.Named(result.Language), in.Language())
	caller.Locale = language.Tag()
	caller.Workspace, caller.Channel, caller.Thread = in.ReplyPlace.Workspace, in.ReplyPlace.Channel, in.ReplyPlace.Thread
	link, err := in.engine.newLink(ctx, caller, result.Connect)
	if err != nil {
		return Result{}, err
	}
	result.ConnectURL = link
	return result.then(render(language, sayLink(result.Connect, link))), nil
}

// newLink leaves out the caller's groups, which hold only for the moment of their call.
func (e *Engine) newLink(ctx context.Context, c Caller, api string) (string, error) {
	path, err := e.tickets().Link(ctx, signin.Request{API: api, Timezone: c.Timezone, Locale: c.Locale, ReplyTo: c.ReplyTo, Party: state.Party{
		Platform: c.Platform, User: c.User, Name: c.Name, External: c.External, Workspace: c.Workspace, Channel: c.Channel, Thread: c.Thread, Direct: c.Direct,
	}})
	return e.tokens.PublicURL + path, err
}

// signedIn answers in the conversation that the link was asked for in.
func (e *Engine) signedIn(ctx context.Context, r signin.Request) error {
	p := r.Party
	_, err := e.changeToken(ctx, "connect", CredentialRequest{API: r.API, Caller: Caller{
		Platform: p.Platform, User: p.User, Name: p.Name, External: p.External, Workspace: p.Workspace, Channel: p.Channel, Thread: p.Thread, Direct: p.Direct,
		Timezone: r.Timezone, Locale: r.Locale, ReplyTo: r.ReplyTo,
	}}, func(ctx context.Context, c *conversation.Conversation) (reply.Reply, error) {
		if c.Queued { // The browser may have reached a replica that is not on the platform. Its card must be posted all the same.
			services := *c.Services
			services.Platforms = c.Platforms.With(p.Platform)
			c.Services = &services
		}
		return c.Connected(ctx, r.API)
	})
	return err
}
