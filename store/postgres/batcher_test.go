package postgres

import (
	"strconv"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
)

func TestLockedSessionHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	ctx, url := t.Context(), pgtest.URL(t)
	s := openStore(t, url, Options{})
	commit := func(id string, version int64) <-chan error {
		done := make(chan error, 1)
		go func() {
			done <- s.Commit(ctx, state.Change{Session: &state.Session{ID: state.SessionID(id), Version: version}})
		}()
		return done
	}
	for i := range sendersPerBatcher {
		check(t, receive(t, commit(strconv.Itoa(i), 0)))
	}
	locker, err := pgx.Connect(ctx, url)
	check(t, err)
	defer locker.Close(ctx)
	_, err = locker.Exec(ctx, `BEGIN; SELECT FROM sessions FOR UPDATE`)
	check(t, err)
	var blocked []<-chan error
	for i := range sendersPerBatcher {
		blocked = append(blocked, commit(strconv.Itoa(i), 1))
		eventually(t, s, `SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'transactionid'`, i+1)
	}
	check(t, receive(t, commit("free", 0)))
	check(t, locker.Close(ctx))
	for _, done := range blocked {
		check(t, receive(t, done))
	}
}

func TestUnreadableRowFailsNoOtherLoad(t *testing.T) {
	t.Parallel()
	s := openStore(t, pgtest.URL(t), Options{})
	reading := func(sql string) batchedCall {
		return batchedCall{done: make(chan error, 1), queue: func(batch *pgx.Batch) {
			batch.Queue(sql).QueryRow(func(row pgx.Row) error { return row.Scan(new(int)) })
		}}
	}
	sound := reading(`SELECT 1`)
	s.loads.sendTogether([]batchedCall{reading(`SELECT 'text'`), sound})
	wantError(t, <-sound.done, errSendAlone.Error())
}
