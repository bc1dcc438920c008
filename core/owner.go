package core

import (
	"context"
	"errors"
	"slices"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/state"
)

// A key that opens none of this many unfinished cards and tokens is taken for wrong.
const keySample = 20

var errWrongKeys = errors.New("BOT_CREDENTIAL_KEYS lacks the key that this database is encrypted with: " +
	"if this is a second bot, give it its own BOT_DATA_DIR or schema; otherwise put the key back or, " +
	"if it is lost, run `bot migrate --forget-keys`, which gives up the open cards and the personal tokens")

// claim refuses a database that is another bot's, or that these keys cannot read.
func (e *Engine) claim(ctx context.Context, c *catalog.Catalog) error {
	database, lasting := e.store.(state.Database)
	if !lasting {
		return nil
	}
	keys := e.services.Keys
	return database.Claim(ctx, state.Bot{
		Name: c.Name, Tools: convert(c.Tools, func(tool *catalog.Tool) string { return tool.Name }),
		CheckKeys: func(stored []byte) ([]byte, error) {
			if stored == nil {
				if err := e.tryKeys(ctx); err != nil {
					return nil, err
				}
			} else if !keys.Passes(stored) {
				return nil, errWrongKeys
			}
			if e.throwAwayKey {
				return keyring.NoCheck(), nil
			}
			return keys.Check(), nil
		},
	})
}

// tryKeys is for a database from before keys were checked.
func (e *Engine) tryKeys(ctx context.Context) error {
	if e.throwAwayKey {
		return nil
	}
	open, err := e.store.Confirmations(ctx, state.Filter{Unfinished: true, Limit: keySample})
	if err != nil {
		return err
	}
	tokens, err := e.store.Credentials(ctx)
	if err != nil {
		return err
	}
	sealed := append(convert(open, func(c state.Confirmation) []byte { return c.Proposal }), convert(tokens, func(c state.Credential) []byte { return c.Token })...)
	if len(sealed) > 0 && !slices.ContainsFunc(sealed, e.services.Keys.HasKeyFor) {
		return errWrongKeys
	}
	return nil
}
