package pgtest

import "testing"

func TestCopiesHoldTheDataOnTheRightTimeline(t *testing.T) {
	t.Parallel()
	const stands = `SELECT count(*) || ' on ' || left(pg_walfile_name(pg_current_wal_lsn()), 8)::int FROM marks`
	want := func(name, url, want string) {
		t.Helper()
		if got := Value[string](t, url, stands); got != want {
			t.Errorf("the %s has %s, want %s", name, got, want)
		}
	}
	primary := Own(t)
	Exec(t, primary.URL, `CREATE TABLE marks AS SELECT 1`)
	want("backup", StartIn(t, Backup(t, primary)).URL, "1 on 1")
	want("recovery", Recover(t, Backup(t, primary)).URL, "1 on 2")

	standby := StandbyOf(t, primary)
	Exec(t, primary.URL, `INSERT INTO marks VALUES (2)`)
	standby.CatchUp(t)
	standby.Stream.SilenceAll()
	Exec(t, primary.URL, `INSERT INTO marks VALUES (3)`)
	standby.Promote(t)
	want("standby", standby.URL, "2 on 2")

	standby.Stream.Cut()
	Require(t, primary.Stop())
	want("copy", StartIn(t, Copy(t, primary)).URL, "3 on 1")
}
