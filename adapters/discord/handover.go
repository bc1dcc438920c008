package discord

import (
	"context"
	"time"
)

const (
	saveTimeout = 2 * time.Second
	// A position that stands still is saved again, to outlast retention and a change of keys.
	resaveEvery = 5 * time.Minute
	// A busy session is saved early, since Discord ends one that has too much to replay.
	looksPerSave, longestReplay = 10, 50
)

// handover passes a session from one holder of the gateway to the next, through the store.
type handover struct {
	in *intake
	// known is what the store held when this replica last read or wrote it.
	known   string
	savedAt time.Time
}

// take returns the session to resume, if any: own while the store holds what this replica last saw there.
func (h *handover) take(ctx context.Context, own *session) *session {
	var text string
	err := persist(ctx, func() (err error) {
		if text, err = h.in.inlet.Position(ctx); err != nil && ctx.Err() == nil {
			h.in.log.Warn("could not read where Discord's events left off", "error", err)
		}
		return err
	})
	if err != nil || text == h.known {
		return own
	}
	h.known = text
	left, ok := readPosition(text, h.in.rest)
	if !ok {
		// Another replica may have gone on with own since, and a restore have undone the record of what it did.
		return nil
	}
	h.in.meet(left.User, left.Application)
	return newSession(h.in, left)
}

// save only logs a failure: the next holder then starts further back.
func (h *handover) save(ctx context.Context, s *session) {
	reached := s.reached()
	text := reached.signed(h.in.rest)
	if reached.Session == "" || text == h.known && time.Since(h.savedAt) < resaveEvery {
		return
	}
	saving, cancel := context.WithTimeout(ctx, saveTimeout)
	defer cancel()
	if err := h.in.inlet.SetPosition(saving, text); err == nil {
		h.known, h.savedAt = text, time.Now()
		s.setSaved(reached)
	} else if ctx.Err() == nil {
		h.in.log.Warn("could not note how far Discord's events are stored", "error", err)
	}
}
