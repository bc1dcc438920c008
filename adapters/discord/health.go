package discord

import (
	"cmp"
	"errors"
	"sync"
)

const mendToken = "Reset it on the Bot page of the Developer Portal, set DISCORD_TOKEN and restart."

var (
	errBadToken   = errors.New("the bot token was refused by Discord: reset it on the Bot page of the Developer Portal, set DISCORD_TOKEN and restart")
	errConnecting = errors.New("connecting to Discord")
)

// health joins what the gateway and REST know. A standby has only REST to learn of a revoked token.
type health struct {
	report func(error)

	mu                sync.Mutex
	connection, token error
}

func (h *health) setConnection(err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.connection = err
	h.report(cmp.Or(h.token, h.connection))
}

func (h *health) setToken(err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if (h.token == nil) != (err == nil) {
		h.token = err
		h.report(cmp.Or(h.token, h.connection))
	}
}
