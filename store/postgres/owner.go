package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-bot/countersign/internal/pgconnect"
	"github.com/countersign-bot/countersign/internal/state"
)

var errOtherBotRuns = errors.New("another bot that has no name is running on this database, and has no tool in common with this one: " +
	"give each bot a database or a schema of its own, or stop the other if this one replaces it")

func (s *store) Claim(ctx context.Context, bot state.Bot) error {
	// Replicas of a bot with no tools have that in common.
	tools := bot.Tools
	if len(tools) == 0 {
		tools = []string{""}
	}
	// The other may have been killed a moment ago, which only its silence will show.
	patience := time.Now().Add(deadAfter + beatEvery)
	for {
		// It is safe to repeat, and may have to read the whole audit trail.
		err := s.read(func() error {
			return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error { return s.claim(ctx, tx, bot, tools) })
		})
		if err == nil {
			s.replica.tools.Store(&tools)
			s.replica.unnamed.Store(bot.Name == state.DefaultName)
		} else if sqlState(err) == readOnlyTransaction {
			return pgconnect.ErrReadOnly
		}
		if !errors.Is(err, errOtherBotRuns) || time.Now().After(patience) {
			return err
		}
		if err := s.pause(ctx, beatEvery/2); err != nil {
			return err
		}
	}
}

func (s *store) claim(ctx context.Context, tx pgx.Tx, bot state.Bot, tools []string) error {
	var owner string
	var keyCheck []byte
	if err := tx.QueryRow(ctx, `SELECT coalesce(name, $1), key_check FROM bot WHERE only_row FOR UPDATE`, bot.Name).Scan(&owner, &keyCheck); err != nil {
		return fmt.Errorf("read the database's owner: %w", err)
	}
	if owner != bot.Name {
		return fmt.Errorf("this database belongs to the bot %q, and this configuration's name is %q: give each bot a database or a schema "+
			"of its own or, if it is the same bot, run `bot migrate --rename %s`", owner, bot.Name, bot.Name)
	}
	if bot.Name == state.DefaultName {
		if err := s.claimUnnamed(ctx, tx, tools); err != nil {
			return err
		}
	}
	keyCheck, err := bot.CheckKeys(keyCheck)
	if err != nil {
		return err
	}
	batch := &pgx.Batch{}
	batch.Queue(`UPDATE bot SET name = $1, key_check = $2 WHERE only_row`, bot.Name, keyCheck)
	batch.Queue(`DELETE FROM replicas WHERE seen_at < now() - interval '1 day'`)
	batch.Queue(joinReplicas, s.replica.id, tools)
	return tx.SendBatch(ctx, batch).Close()
}

const otherBotRuns = `SELECT EXISTS (SELECT FROM replicas WHERE id <> $1 AND seen_at > now() - $2::interval AND NOT tools && $3)`

// checkNotDisplaced is for a replica that was silent for long enough to be taken for dead. It serves nothing while another bot has its place.
func (s *store) checkNotDisplaced(ctx context.Context, conn *pgx.Conn) error {
	if !s.replica.unnamed.Load() || time.Since(s.replica.lastBeat) < deadAfter {
		return nil
	}
	var otherRuns bool
	if err := conn.QueryRow(ctx, otherBotRuns, s.replica.id, deadAfter, s.replica.claimedTools()).Scan(&otherRuns); err != nil {
		return err
	}
	if was := s.replica.displaced.Swap(otherRuns); !otherRuns {
		return nil
	} else if !was {
		s.logger.ErrorContext(ctx, "this process has stopped serving", "error", errOtherBotRuns)
	}
	return errOtherBotRuns
}

// claimUnnamed takes configurations that share a tool for versions of one bot.
func (s *store) claimUnnamed(ctx context.Context, tx pgx.Tx, tools []string) error {
	var otherRuns bool
	err := tx.QueryRow(ctx, otherBotRuns, s.replica.id, deadAfter, tools).Scan(&otherRuns)
	if err != nil || otherRuns {
		return cmp.Or(err, errOtherBotRuns)
	}
	batch := &pgx.Batch{}
	// Records from before bots were told apart are taken as one bot's.
	batch.Queue(`
		INSERT INTO unnamed_bots (tools)
		SELECT array_agg(DISTINCT tool) FROM audit_events WHERE seq = 1 AND NOT EXISTS (SELECT FROM unnamed_bots) HAVING count(*) > 0`)
	batch.Queue(`
		WITH versions AS (DELETE FROM unnamed_bots WHERE tools && $1 RETURNING tools)
		INSERT INTO unnamed_bots (tools) SELECT ARRAY(SELECT unnest(tools) FROM versions UNION SELECT unnest($1::text[]))`, tools)
	return tx.SendBatch(ctx, batch).Close()
}

func (s *store) OthersTools(ctx context.Context) ([]string, error) {
	return collect(ctx, s, pgx.RowTo[string], `SELECT unnest(tools) FROM unnamed_bots WHERE NOT tools && $1`, s.replica.claimedTools())
}

func (s *store) Rename(ctx context.Context, name string) error {
	return s.exec(ctx, `WITH others AS (DELETE FROM unnamed_bots) UPDATE bot SET name = $1 WHERE only_row`, name)
}

func (s *store) SetKeyCheck(ctx context.Context, check []byte) error {
	return s.exec(ctx, `UPDATE bot SET key_check = $1 WHERE only_row`, check)
}
