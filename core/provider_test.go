package core_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/oauth2"

	"github.com/countersign-bot/countersign/core"
)

// provider is an OAuth provider and its API. Each code and each refresh token works once, and
// every token reads KIND-secret-LOGIN-NUMBER.
type provider struct {
	*httptest.Server
	mu         sync.Mutex
	challenges map[string]string
	valid      map[string]bool
	issued     int
	refreshes  int
	writes     []string
	// life is in seconds. failure, if set, is the status of every refresh.
	life, failure int
	// inBody means that it takes the client's secret only there.
	inBody     bool
	refusesAll bool
	onRefresh  func()
}

func (p *provider) set(change func(*provider)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change(p)
}

func (p *provider) issue(kind, login string) string {
	p.issued++
	token := fmt.Sprintf("%s-secret-%s-%d", kind, login, p.issued)
	p.valid[token] = true
	return token
}

func (p *provider) grant(login string) (token string) {
	p.set(func(p *provider) { token = p.issue("access", login) })
	return token
}

func (p *provider) want(t *testing.T, refreshes int, writes ...string) {
	t.Helper()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.refreshes != refreshes || !slices.Equal(p.writes, writes) {
		t.Fatalf("%d refreshes and the writes %q, want %d and %q", p.refreshes, p.writes, refreshes, writes)
	}
}

func (p *provider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var onRefresh func()
	p.set(func(p *provider) { onRefresh = p.onRefresh })
	if r.FormValue("refresh_token") != "" && onRefresh != nil {
		onRefresh()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	switch token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "); {
	case r.URL.Path == "/authorize":
		code := p.issue("code", r.FormValue("login"))
		p.challenges[code] = r.FormValue("code_challenge")
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?"+url.Values{"code": {code}, "state": {r.FormValue("state")}}.Encode(), http.StatusFound)
	case r.URL.Path == "/token":
		p.serveToken(w, r)
	case !p.valid[token] || p.refusesAll:
		w.WriteHeader(http.StatusUnauthorized)
	default:
		login := strings.Split(token, "-")[2]
		if r.Method == http.MethodPost {
			p.writes = append(p.writes, r.URL.Path+" by "+login)
		}
		_ = json.NewEncoder(w).Encode(map[string]string{"login": login, "echo": "you sent " + token})
	}
}

func (p *provider) serveToken(w http.ResponseWriter, r *http.Request) {
	code, refresh := r.FormValue("code"), r.FormValue("refresh_token")
	refuse := func(status int, why string) {
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(map[string]string{"error": why, "error_description": code + refresh})
	}
	if refresh != "" {
		p.refreshes++
	}
	_, secret, _ := r.BasicAuth()
	if p.inBody {
		secret = r.FormValue("client_secret")
	}
	switch {
	case secret != shopToken:
		refuse(http.StatusUnauthorized, "invalid_client")
	case refresh != "" && p.failure != 0:
		refuse(p.failure, "no")
	case !p.valid[code+refresh], code != "" && p.challenges[code] != oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")):
		refuse(http.StatusBadRequest, "invalid_grant")
	default:
		delete(p.valid, code+refresh)
		login := strings.Split(code+refresh, "-")[2]
		_ = json.NewEncoder(w).Encode(map[string]any{"access_token": p.issue("access", login), "refresh_token": p.issue("refresh", login), "expires_in": p.life})
	}
}

// signInFixture serves the pages from another replica than the one that gives the links.
func signInFixture(t *testing.T, adjust ...func(*fixture)) (*fixture, *provider) {
	p := &provider{challenges: map[string]string{}, valid: map[string]bool{}, life: 3600}
	p.Server = httptest.NewServer(p)
	t.Cleanup(p.Close)
	pages := http.NewServeMux()
	site := httptest.NewServer(pages)
	t.Cleanup(site.Close)
	f := newFixture(t, append(adjust, func(f *fixture) {
		f.file, f.options.PublicURL = "signin.yaml", site.URL+"/"
		f.options.Catalog = f.compile("PROVIDER", p.URL)
	})...)
	pages.Handle("/oauth/", f.replica().SignInHandler())
	return f, p
}

// browser keeps cookies, and stops at each redirect.
type browser struct {
	t *testing.T
	http.Client
}

func newBrowser(t *testing.T) *browser {
	jar, _ := cookiejar.New(nil)
	return &browser{t, http.Client{Jar: jar, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}}
}

// visit returns where a redirect leads, or else the page.
func (b *browser) visit(method, address string, want int, headers ...string) string {
	b.t.Helper()
	request, err := http.NewRequestWithContext(b.t.Context(), method, address, nil)
	if err != nil {
		b.t.Fatal(err)
	}
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := b.Do(request)
	if err != nil {
		b.t.Fatal(err)
	}
	defer response.Body.Close()
	page, _ := io.ReadAll(response.Body)
	if response.StatusCode != want {
		b.t.Fatalf("%s %s gave %d, want %d: %s", method, address, response.StatusCode, want, page)
	}
	if next := response.Header.Get("Location"); next != "" {
		return next
	}
	return string(page)
}

func (b *browser) press(link string) (authorize string) {
	b.t.Helper()
	b.visit(http.MethodGet, link, http.StatusOK)
	return b.visit(http.MethodPost, link, http.StatusSeeOther)
}

func (b *browser) consent(authorize, login string) (callback string) {
	b.t.Helper()
	return b.visit(http.MethodGet, authorize+"&login="+login, http.StatusFound)
}

func (p person) link() string {
	p.t.Helper()
	return p.must(p.Connect(p.t.Context(), core.CredentialRequest{Caller: p.caller, API: "wiki"})).ConnectURL
}

func (b *browser) signIn(link, login string) {
	b.t.Helper()
	b.visit(http.MethodGet, b.consent(b.press(link), login), http.StatusOK)
}
