package hook

import (
	"time"

	"github.com/countersign-bot/countersign/internal/digest"
	"github.com/countersign-bot/countersign/internal/state"
)

const (
	quotaLasts = time.Minute
	// quietFor is the pause after which a storm is taken to be over.
	quietFor = 3 * time.Second
)

// Quota counts what a hook has shown. It is stored with the events, and not as a rate
// limit, so that the repeats which lose a race use none of it.
type Quota struct {
	Since time.Time `json:"since,omitzero"`
	Used  int       `json:"used,omitempty"`
	// Told is when people were last told of a storm.
	Told time.Time `json:"told,omitzero"`
}

// QuotaKey is that of the entry which holds a hook's quota.
func QuotaKey(hook string) string { return digest.Of(hook, "quota") }

// Take reports whether one more event may be shown.
func (q *Quota) Take(most int, now time.Time) bool {
	if now.Sub(q.Since) >= quotaLasts {
		q.Since, q.Used = now, 0
	}
	if q.Used >= most {
		return false
	}
	q.Used++
	return true
}

// Tell reports whether it is time to tell of a storm: once it is over or has gone on for a minute, and at most once a minute.
func (q *Quota) Tell(storm state.Storm, now time.Time) bool {
	if storm.Count == 0 || now.Sub(q.Told) < quotaLasts || now.Sub(storm.Last) < quietFor && now.Sub(storm.First) < quotaLasts {
		return false
	}
	q.Told = now
	return true
}
