// Package operator serves a read-only view of an engine's approvals, audit trail and catalog.
// It answers only to its token, and no page shows a credential or a masked value.
package operator

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"errors"
	"html/template"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/app/web"
	"github.com/countersign-bot/countersign/internal/backend"
)

// Root is where the view is mounted.
const Root = "/ops/"

const (
	pageSize = 50
	// pageTimeout bounds how long one page may keep the store busy.
	pageTimeout = 20 * time.Second
	mostQuery   = 4 << 10
)

//go:embed pages assets
var files embed.FS

// templates are cloned for each page, which gives them its own runs.
var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"shown": shown, "words": words, "tone": tone, "when": when, "zoned": zoned,
	"encoded": encodedValues, "runs": isolator(nil).runs,
}).ParseFS(files, "pages/*.html"))

// Options adjust the view.
type Options struct {
	// Token is the password of HTTP Basic, under any name, or a bearer token. Empty admits nobody.
	Token string
	// Hosts are the names that it answers to, besides loopback and the address that it listens on.
	Hosts  []string
	Logger *slog.Logger
}

type view struct {
	engine *core.Engine
	backend.Parts
	log *slog.Logger
}

// page is a template's name and what it shows.
type page struct {
	name string
	// Tab is the section that it belongs to.
	Title, Tab string
	Data       any
	Zone       *time.Location
	// values may stand in its sentences, where they must keep their own direction.
	values values
}

// refusal is an error that has a status and a sentence for the reader.
type refusal struct {
	status int
	text   string
}

func (r refusal) Error() string { return r.text }

// Handler serves the paths under [Root]. No request changes anything.
func Handler(engine *core.Engine, options Options) http.Handler {
	v := &view{engine: engine, Parts: backend.Of(engine), log: cmp.Or(options.Logger, slog.Default())}
	mux := http.NewServeMux()
	mux.Handle("GET "+Root+"{$}", v.serve(v.open))
	mux.Handle("GET "+Root+"audit", v.serve(v.audit))
	mux.Handle("GET "+Root+"confirmations/{id}", v.serve(v.confirmation))
	mux.Handle("GET "+Root+"catalog", v.serve(v.catalog))
	mux.Handle("GET "+Root+"assets/{name}", web.Assets(files))
	return web.Guard(options.Hosts, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !web.SameToken(tokenOf(r), options.Token) {
			w.Header().Set("WWW-Authenticate", `Basic realm="Countersign operator view", charset="UTF-8"`)
			http.Error(w, "Sign in with any name, and the operator token as the password.", http.StatusUnauthorized)
			return
		}
		mux.ServeHTTP(w, r)
	}))
}

func tokenOf(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	_, password, _ := r.BasicAuth()
	return strings.TrimSpace(password)
}

func (v *view) zone() *time.Location { return cmp.Or(v.Catalog().Assistant.Timezone, time.UTC) }

// names are those of the roles and the people.
func (v *view) names() values {
	c := v.Catalog()
	return values(nil).with("Role", slices.Collect(maps.Keys(c.Roles))...).with("Person", slices.Collect(maps.Keys(c.People))...)
}

func (v *view) serve(build func(*http.Request) (page, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), pageTimeout)
		defer cancel()
		p, err := page{}, checkAddress(r)
		if err == nil {
			p, err = build(r.WithContext(ctx))
		}
		status := http.StatusOK
		if err != nil {
			refused, ok := errors.AsType[refusal](err)
			if !ok {
				v.log.WarnContext(ctx, "the operator view could not read the store", "error", err)
				refused = refusal{http.StatusServiceUnavailable, "The store could not be read. The log says why."}
			}
			status, p = refused.status, page{name: "problem.html", Title: http.StatusText(refused.status), Data: refused.text}
		}
		p.Zone = v.zone()
		var html bytes.Buffer
		own := template.Must(templates.Clone()).Funcs(template.FuncMap{"runs": isolatorOf(v.names().and(p.values)).runs})
		if err := own.ExecuteTemplate(&html, p.name, p); err != nil {
			v.log.ErrorContext(ctx, "the operator view could not draw a page", "error", err)
			http.Error(w, "This page could not be drawn. The log says why.", http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(status)
		_, _ = html.WriteTo(w) // The browser has gone.
	}
}

// checkAddress keeps from the store what it cannot hold.
func checkAddress(r *http.Request) error {
	if len(r.URL.RequestURI()) > mostQuery {
		return refusal{http.StatusRequestURITooLong, "That search is too long."}
	}
	all := r.URL.Path
	for _, values := range r.URL.Query() {
		all += " " + strings.Join(values, " ")
	}
	if strings.ContainsRune(all, 0) || strings.ToValidUTF8(all, "") != all {
		return refusal{http.StatusBadRequest, "That address holds something that is not text."}
	}
	return nil
}
