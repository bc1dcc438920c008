package mcp

import (
	"bytes"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/backend"
	"github.com/countersign-bot/countersign/internal/messages"
)

const (
	maxBodyBytes = 1 << 20
	idleSession  = 30 * time.Minute
)

// Handler serves streamable HTTP. Each agent presents its own token as a bearer
// token; with no agent configured, every request is refused.
func Handler(engine *core.Engine, options Options) http.Handler {
	return http.NewCrossOriginProtection().Handler(&gateway{engine: engine, options: options, endpoints: map[string]*endpoint{}})
}

type gateway struct {
	engine    *core.Engine
	options   Options
	mu        sync.Mutex
	endpoints map[string]*endpoint
}

// endpoint is one agent's, so that no token can reach another's session.
type endpoint struct{ stateless, stateful http.Handler }

func (g *gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name, known := g.agentOf(r)
	if !known {
		w.Header().Set("WWW-Authenticate", "Bearer")
		http.Error(w, messages.MCPBadToken.String(), http.StatusUnauthorized)
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if err != nil {
		http.Error(w, messages.MCPBadBody(maxBodyBytes>>20).String(), http.StatusRequestEntityTooLarge)
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	if own := g.endpoint(name); r.Header.Get("Mcp-Session-Id") != "" || wantsSession(body) {
		own.stateful.ServeHTTP(w, r)
	} else {
		own.stateless.ServeHTTP(w, r)
	}
}

func (g *gateway) agentOf(r *http.Request) (name string, known bool) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	given := sha256.Sum256([]byte(token))
	for _, agent := range backend.Of(g.engine).Catalog().Agents {
		if own := sha256.Sum256([]byte(agent.Token)); subtle.ConstantTimeCompare(given[:], own[:]) == 1 {
			name = agent.Name
		}
	}
	return name, name != "" && token != "" && strings.EqualFold(scheme, "Bearer")
}

// wantsSession spots an older client that can elicit. Only that needs a session,
// and so a single replica; every other request can go to any.
func wantsSession(body []byte) bool {
	var message struct {
		Method string `json:"method"`
		Params struct {
			Capabilities struct {
				Elicitation *struct{} `json:"elicitation"`
			} `json:"capabilities"`
		} `json:"params"`
	}
	return json.Unmarshal(body, &message) == nil && message.Method == "initialize" && message.Params.Capabilities.Elicitation != nil
}

func (g *gateway) endpoint(name string) *endpoint {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.endpoints[name] == nil {
		server := newServer(g.engine, name, g.options)
		handler := func(stateless bool) http.Handler {
			// The token already defeats DNS rebinding, and a reverse proxy on the same host keeps the public name.
			return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{
				Stateless: stateless, SessionTimeout: idleSession, DisableLocalhostProtection: true, PropagateRequestCancellation: true,
			})
		}
		g.endpoints[name] = &endpoint{stateless: handler(true), stateful: handler(false)}
	}
	return g.endpoints[name]
}
