package hook

import (
	"context"
	"sync"

	"github.com/countersign-bot/countersign/internal/state"
)

// Lines make a replica's calls change each hook's [Quota] one at a time. Left to race, all of a storm's
// first events would try every commit, and all but one would lose it. The zero value is ready.
type Lines struct{ byHook sync.Map }

type line struct {
	// front holds a value while a call is there. A send on dismissed lets one that waits go.
	front, dismissed chan struct{}
}

// Place is one call's, in a hook's line.
type Place struct {
	line
	atFront bool
}

// Of is a place that has not joined the line yet.
func (l *Lines) Of(hook string) *Place {
	held, _ := l.byHook.LoadOrStore(hook, line{make(chan struct{}, 1), make(chan struct{})})
	return &Place{line: held.(line)}
}

// Wait returns nil at the front of the line. If others went first, what the call has loaded is old, and the error is [state.ErrConflict].
func (p *Place) Wait(ctx context.Context) error {
	if p.atFront {
		return nil
	}
	select {
	case p.front <- struct{}{}:
		p.atFront = true
		return nil
	default:
	}
	select {
	case p.front <- struct{}{}:
		p.atFront = true
	case <-p.dismissed:
	case <-ctx.Done():
		return ctx.Err()
	}
	return state.ErrConflict
}

// Leave does nothing for a call that is not at the front. Once the quota is spent, the whole line leaves with it.
func (p *Place) Leave(spent bool) {
	if !p.atFront {
		return
	}
	for spent {
		select {
		case p.dismissed <- struct{}{}:
		default:
			spent = false
		}
	}
	p.atFront = false
	<-p.front
}
