package signin

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"

	"github.com/countersign-bot/countersign/core/internal/apicall"
	"github.com/countersign-bot/countersign/core/internal/turn"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/digest"
	"github.com/countersign-bot/countersign/internal/messages"
)

const linkPath = "/oauth/connect/"

// Site is the pages of a sign-in.
//
// Whoever signs in gives their access to the link's chat account. So nobody reaches the provider without pressing
// a button below that account's name, on this site's own page, and only the browser that pressed can finish.
type Site struct {
	Tickets Tickets
	Tokens  apicall.Tokens
	// Config returns the one in force.
	Config func() *turn.Config
	// Connected goes on with what was waiting for a token that is now stored.
	Connected func(context.Context, Request) error
	Log       *slog.Logger
}

// Handler serves the paths under /oauth/.
func (s Site) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET "+linkPath+"{id}", s.step(link, s.ask))
	mux.Handle("POST "+linkPath+"{id}", http.NewCrossOriginProtection().Handler(s.step(link, s.press)))
	mux.Handle("GET "+apicall.CallbackPath, s.step(attempt, s.finish))
	return mux
}

// visit is a browser's request, with the ticket that it names.
type visit struct {
	ticket
	w      http.ResponseWriter
	r      *http.Request
	id     string
	config *turn.Config
	api    *catalog.API
}

func (s Site) step(k kind, take func(context.Context, visit) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		protect(w.Header())
		v := visit{w: w, r: r, id: r.PathValue("id"), config: s.Config()}
		if k == attempt {
			v.id = r.URL.Query().Get("state")
		}
		var err error
		v.ticket, err = s.Tickets.find(r.Context(), k, v.id)
		if v.api = v.config.Catalog.APIs[v.API]; err == nil && !s.Tokens.SignsIn(v.api) {
			err = errOver
		}
		if err == nil {
			err = take(r.Context(), v)
		}
		if errors.Is(err, errOver) {
			v.refuse(http.StatusGone, messages.SignInLinkOver)
		} else if err != nil {
			s.Log.ErrorContext(r.Context(), "a sign-in failed", "error", err)
			v.refuse(http.StatusServiceUnavailable, messages.SignInUnavailable)
		}
	}
}

// ask changes nothing in the store, so a link's preview does not use it up.
func (s Site) ask(_ context.Context, v visit) error {
	cookie := s.cookie()
	// Another sign-in may be under way in the same browser.
	if cookie.Value = s.browser(v.r); cookie.Value == "" {
		cookie.Value = s.Tickets.Random.Text()
	}
	http.SetCookie(v.w, cookie)
	v.show(http.StatusOK, page{Title: messages.SignInTitle(v.API), Says: messages.SignInWhose(v.API), Account: &v.Party})
	return nil
}

func (s Site) press(ctx context.Context, v visit) error {
	browser := s.browser(v.r)
	if browser == "" {
		v.refuse(http.StatusForbidden, messages.SignInOtherBrowser)
		return nil
	}
	if err := s.Tickets.use(ctx, link, v.id); err != nil {
		return err
	}
	v.Browser, v.Verifier = digest.Of(browser), s.Tickets.Random.Text()+s.Tickets.Random.Text()
	id, err := s.Tickets.issue(ctx, attempt, v.ticket)
	if err == nil {
		http.Redirect(v.w, v.r, s.Tokens.AuthorizeURL(v.api, id, v.Verifier), http.StatusSeeOther)
	}
	return err
}

func (s Site) finish(ctx context.Context, v visit) error {
	if digest.Of(s.browser(v.r)) != v.Browser {
		v.refuse(http.StatusForbidden, messages.SignInOtherBrowser)
		return nil
	}
	ctx = context.WithoutCancel(ctx) // The code works once, so closing the page must not lose it.
	if err := s.Tickets.use(ctx, attempt, v.id); err != nil {
		return err
	}
	query := v.r.URL.Query()
	if query.Get("error") == "access_denied" {
		v.refuse(http.StatusForbidden, messages.SignInDeclined(v.API))
		return nil
	}
	var err error
	if query.Get("code") == "" {
		err = fmt.Errorf("the provider sent no code, and the error %.40q", query.Get("error"))
	} else {
		err = s.Tokens.Exchange(ctx, v.config.Requests, v.Party, v.api, query.Get("code"), v.Verifier)
	}
	if err != nil {
		s.Log.WarnContext(ctx, "a sign-in gave no token", "api", v.API, "error", err)
		v.refuse(http.StatusBadGateway, messages.SignInNoToken(v.API))
		return nil
	}
	if err := s.Connected(ctx, v.Request); err != nil {
		s.Log.WarnContext(ctx, "the request that waited for a sign-in could not go on", "api", v.API, "error", err)
	}
	v.show(http.StatusOK, page{Title: messages.Connected(v.API), Says: messages.SignInDone})
	return nil
}

// cookie comes back with the provider's redirect, but not with another site's form. It outlasts a link and its attempt.
func (s Site) cookie() *http.Cookie {
	cookie := &http.Cookie{Name: "countersign-browser", Path: "/", MaxAge: int(2 * life.Seconds()), HttpOnly: true, SameSite: http.SameSiteLaxMode}
	if strings.HasPrefix(s.Tokens.PublicURL, "https:") {
		cookie.Name, cookie.Secure = "__Host-"+cookie.Name, true // No neighbouring host can then set it.
	}
	return cookie
}

// browser is empty for one that has not been shown a link's page.
func (s Site) browser(r *http.Request) string {
	if cookie, err := r.Cookie(s.cookie().Name); err == nil {
		return cookie.Value
	}
	return ""
}
