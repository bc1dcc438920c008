package signin

import (
	"crypto/sha256"
	"encoding/base64"
	"html/template"
	"net/http"

	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/internal/visible"
)

const style = `:root{color-scheme:light dark;font:1.05rem/1.5 system-ui,sans-serif}body{max-width:34rem;margin:12vh auto;padding:0 1rem}` +
	`dl{border:1px solid GrayText;border-radius:.5rem;padding:.5rem 1rem}dt{font-size:.85rem}dd{margin:0 0 .4rem;font-weight:600;overflow-wrap:anywhere}` +
	`button{font:inherit;padding:.5rem 1.5rem}`

var layout = template.Must(template.New("").Parse(`<!doctype html>
<html lang="{{.Language}}"><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">
<title>{{.Title}}</title><style>` + style + `</style>
<body dir="auto"><h1>{{.Title}}</h1><p>{{.Says}}</p>
{{- if .Account}}
<dl><dt>{{.NameLabel}}</dt><dd><bdi>{{.Name}}</bdi></dd><dt>{{.AccountLabel}}</dt><dd><bdi>{{.Account}}</bdi></dd></dl>
<p>{{.Warning}}</p>
<form method="post"><button type="submit">{{.Continue}}</button></form>
{{- end}}
</body></html>
`))

// page has the button if it has an Account.
type page struct {
	Title, Says messages.Message
	Account     *state.Party
}

// protect keeps a page out of frames and caches, and its address from other sites.
// It sets no form-action, which browsers would also apply to each of the provider's redirects.
func protect(header http.Header) {
	sum := sha256.Sum256([]byte(style))
	header.Set("Content-Security-Policy", "default-src 'none'; base-uri 'none'; frame-ancestors 'none'; style-src 'sha256-"+base64.StdEncoding.EncodeToString(sum[:])+"'")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-store")
}

func (v visit) refuse(status int, why messages.Message) {
	v.show(status, page{Title: messages.SignInNotConnected, Says: why})
}

func (v visit) show(status int, p page) {
	in := v.config.Catalog.Assistant.Speaks(v.Locale)
	words := map[string]string{
		"Language": in.Tag(), "Title": in.Say(p.Title), "Says": in.Say(p.Says), "NameLabel": in.Say(messages.SignInName),
		"AccountLabel": in.Say(messages.SignInAccount), "Warning": in.Say(messages.SignInWarning), "Continue": in.Say(messages.SignInContinue),
	}
	if p.Account != nil { // Anyone can take another's name, but not their id.
		words["Name"], words["Account"] = p.Account.DisplayName(), visible.Text(p.Account.Identity())
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(status)
	_ = layout.Execute(v.w, words) // It fails only when the browser has gone.
}
