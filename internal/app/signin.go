package app

import (
	"context"
	"fmt"
	"log/slog"
	"net/url"

	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/catalog"
)

// SignInAPI names an API that people sign in to, if there is one.
func SignInAPI(compiled *config.Catalog) string {
	declared := Declared(compiled)
	for _, name := range declared.PersonalAPIs() {
		if declared.APIs[name].Auth.Type == catalog.AuthOAuth2User {
			return name
		}
	}
	return ""
}

// CheckPublicURL refuses a configuration in which people would have to sign in, and could not.
func CheckPublicURL(compiled *config.Catalog) error {
	if api := SignInAPI(compiled); api != "" && Getenv("BOT_PUBLIC_URL") == "" {
		return fmt.Errorf("people sign in to the %s API, so BOT_PUBLIC_URL must be set to where their browsers reach --http, as in https://bot.example.com", api)
	}
	return nil
}

// serveSignIn answers a terminal's sign-in links until ctx ends, if they lead to this machine.
// A port that is taken may be that of a `bot run` on the same database, which does as well.
func (a *App) serveSignIn(ctx context.Context) {
	public, err := url.Parse(Getenv("BOT_PUBLIC_URL"))
	if err != nil || public.Scheme != "http" || !IsLoopback(public.Host) {
		return
	}
	listener, err := Listen(ctx, public.Host)
	if err == nil {
		err = ServeHTTP(ctx, listener, a.Engine.SignInHandler())
	}
	if err != nil {
		slog.WarnContext(ctx, "sign-in links will work only if `bot run` serves BOT_PUBLIC_URL on the same database", "error", err)
	}
}
