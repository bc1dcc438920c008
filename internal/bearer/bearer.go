// Package bearer compares a request's bearer token with secrets, in constant time.
package bearer

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"strings"

	"github.com/countersign-bot/countersign/internal/catalog"
)

// Token is hashed, so that a comparison does not give a secret's length away. The zero value matches nothing.
type Token [sha256.Size]byte

// Of is the token in a request's Authorization header.
func Of(r *http.Request) Token {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if token = strings.TrimSpace(token); token == "" || !strings.EqualFold(scheme, "Bearer") {
		return Token{}
	}
	return sha256.Sum256([]byte(token))
}

// Is reports whether the token is the secret.
func (t Token) Is(secret string) bool {
	own := sha256.Sum256([]byte(secret))
	return subtle.ConstantTimeCompare(t[:], own[:]) == 1
}

// Agent names the agent whose token it is, if there is one.
func (t Token) Agent(c *catalog.Catalog) (name string) {
	for _, agent := range c.Agents {
		if t.Is(agent.Token) {
			name = agent.Name
		}
	}
	return name
}
