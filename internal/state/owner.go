package state

import (
	"context"
	"regexp"
)

// DefaultName is that of a bot whose configuration gives none.
const DefaultName = "default"

// NameRule says what [ValidName] takes.
const NameRule = "up to 64 letters, digits, dots, hyphens and underscores, starting with a letter or a digit"

var name = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$`)

// ValidName reports whether a bot may have this name.
func ValidName(text string) bool { return name.MatchString(text) }

// Database is a [Store] that outlives its process, and so must be kept from other bots and other keys.
type Database interface {
	// Claim makes the database the bot's, unless it is another's. Of two that race, one wins.
	// Bots of the default name are told apart by their tools: two with none in common
	// cannot run together, and neither's [Records.Prune] removes the other's records.
	Claim(ctx context.Context, bot Bot) error
	// OthersTools are those of the other bots of the default name that have run here.
	OthersTools(ctx context.Context) ([]string, error)
	// Rename gives the database, with all its records, to another name.
	Rename(ctx context.Context, name string) error
	// SetKeyCheck replaces what the next [Bot.CheckKeys] gets.
	SetKeyCheck(ctx context.Context, check []byte) error
}

// Bot is a configuration that wants to serve a database.
type Bot struct {
	Name  string
	Tools []string
	// CheckKeys gets what it returned at the last claim, or nil. An error refuses the claim.
	CheckKeys func(stored []byte) ([]byte, error)
}

// Epoch changes each time that a store is restored. It is empty in the tables of schema 0002. What was stored in an
// earlier one has an unknown past: anything may have happened between the backup and the restore.
type Epoch string

type queuedInKey struct{}

// WithQueuedIn is how a queue tells a job's handler, and the engine behind it, in which epoch the job was stored.
func WithQueuedIn(ctx context.Context, epoch Epoch) context.Context {
	return context.WithValue(ctx, queuedInKey{}, &epoch)
}

// QueuedIn is nil outside a job.
func QueuedIn(ctx context.Context) *Epoch {
	epoch, _ := ctx.Value(queuedInKey{}).(*Epoch)
	return epoch
}
