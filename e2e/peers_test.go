//go:build linux

package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
)

var (
	dbosDir      = flag.String("dbos", "", "a folder with the benchmark of DBOS Transact, to run it beside the bot")
	langGraphDir = flag.String("peer", "", "a folder in which the benchmark of LangGraph is installed, to run it on the same Postgres")
	rounds       = flag.Int("rounds", 3, "how often BenchmarkBesidePeers measures each in turn")
)

const (
	peerClients = 32
	roundTime   = 6 * time.Second
)

// figures are for one approved write. The CPU is in milliseconds.
type figures struct {
	PerSecond   float64 `json:"writesPerSec"`
	MedianMs    float64 `json:"p50Ms"`
	Commits     float64 `json:"commitsPerWrite"`
	Bytes       float64 `json:"bytesPerWrite"`
	CPU         float64 `json:"peerCpuMs"`
	PostgresCPU float64 `json:"pgCpuMs"`
	PeakMB      float64 `json:"peakRssMB"`
	// LoadCPU is that of the clients and stubs.
	LoadCPU float64 `json:"-"`
}

// BenchmarkBesidePeers measures each in turn on one Postgres, so that a change in the machine's speed
// meets them all, and prints each one's middle round. Run it with -benchtime 1x.
func BenchmarkBesidePeers(b *testing.B) {
	if *dbosDir == "" {
		b.Skip("it needs -dbos")
	}
	server := pgtest.Own(b)
	peer := filepath.Join(b.TempDir(), "peer")
	output(b, exec.CommandContext(b.Context(), "go", "build", "-C", *dbosDir, "-o", peer, "."))
	onPeer := func(shape string) func(*testing.B) figures {
		return func(b *testing.B) (f figures) {
			cmd := exec.CommandContext(b.Context(), peer, "-shape", shape, "-clients", fmt.Sprint(peerClients), "-seconds", fmt.Sprint(roundTime.Seconds()))
			cmd.Env = []string{"DATABASE_URL=" + server.URL}
			check(b, json.Unmarshal(output(b, cmd), &f))
			return f
		}
	}
	schemas := 0
	onBot := func(start func(testing.TB, string) (bench, writer)) func(*testing.B) figures {
		return func(b *testing.B) figures {
			// Like the peer, it starts each round in a new schema, and warms up.
			schemas++
			pgtest.Exec(b, server.URL, fmt.Sprint("CREATE SCHEMA bot", schemas))
			defer pgtest.Exec(b, server.URL, fmt.Sprint("DROP SCHEMA bot", schemas, " CASCADE"))
			m, write := start(b, fmt.Sprint(server.URL, "&search_path=bot", schemas))
			defer m.db.Close()
			defer m.stop()
			m.measure(b, peerClients, lasting(roundTime/3), write)
			return m.measure(b, peerClients, lasting(roundTime), write)
		}
	}
	runs := []struct {
		name    string
		measure func(*testing.B) figures
		rounds  []figures
	}{
		{name: "floor", measure: func(b *testing.B) figures { return floor(b, server.URL) }},
		{name: "HTTP", measure: onBot(httpBench)},
		{name: "DBOS split", measure: onPeer("split")},
		{name: "Slack", measure: onBot(slackBench)},
		{name: "DBOS recv", measure: onPeer("recv")},
		{name: "Discord", measure: onBot(discordBench)},
	}
	for range *rounds {
		for i := range runs {
			pgtest.Exec(b, server.URL, "CHECKPOINT")
			runs[i].rounds = append(runs[i].rounds, runs[i].measure(b))
		}
	}
	fmt.Printf("%-10s %8s %11s %9s %7s %6s %6s %11s %11s %7s\n", "", "writes/s", "range", "median-ms", "commits", "bytes", "cpu-ms", "postgres-ms", "load-cpu-ms", "peak-MB")
	for _, run := range runs {
		slices.SortFunc(run.rounds, func(x, y figures) int { return int(x.PerSecond - y.PerSecond) })
		f, spread := run.rounds[*rounds/2], fmt.Sprintf("%.0f-%.0f", run.rounds[0].PerSecond, run.rounds[*rounds-1].PerSecond)
		fmt.Printf("%-10s %8.0f %11s %9.1f %7.1f %6.0f %6.2f %11.2f %11.2f %7.0f\n",
			run.name, f.PerSecond, spread, f.MedianMs, f.Commits, f.Bytes, f.CPU, f.PostgresCPU, f.LoadCPU, f.PeakMB)
	}
}

func output(b *testing.B, cmd *exec.Cmd) []byte {
	cmd.Stderr = os.Stderr
	return must(cmd.Output())(b)
}

// floorScript is the least that a durable approval needs: to propose, to claim and to finish.
const floorScript = `
INSERT INTO floor (state, request) VALUES ('proposed', '{"title":"Printer is down"}') RETURNING id \gset
UPDATE floor SET state = 'claimed' WHERE id = :id AND state = 'proposed';
UPDATE floor SET state = 'finished' WHERE id = :id;
`

func floor(b *testing.B, url string) figures {
	pgtest.Exec(b, url, `CREATE TABLE floor (id bigserial PRIMARY KEY, state text NOT NULL, request jsonb NOT NULL)`)
	defer pgtest.Exec(b, url, `DROP TABLE floor`)
	script := filepath.Join(b.TempDir(), "floor.sql")
	check(b, os.WriteFile(script, []byte(floorScript), 0o600))
	report := output(b, exec.CommandContext(b.Context(), program(b, "PGBENCH", "pgbench"),
		"-n", "-f", script, "-c", fmt.Sprint(peerClients), "-T", fmt.Sprint(roundTime.Seconds()), url))
	return figures{PerSecond: must(strconv.ParseFloat(string(regexp.MustCompile(`tps = ([\d.]+)`).FindSubmatch(report)[1]), 64))(b), Commits: 3}
}

func runLangGraph(b *testing.B, url string) {
	cmd := exec.CommandContext(b.Context(), "node", "bench.mjs", "timing")
	cmd.Dir, cmd.Env = *langGraphDir, append(os.Environ(), "DATABASE_URL="+url)
	type figures struct{ PerSec, P50Ms, WriteCommits, DiskBytes float64 }
	var report struct {
		Timing map[string]struct{ Peer, Floor figures }
	}
	check(b, json.Unmarshal(output(b, cmd), &report))
	for _, run := range []string{"agentDefault/c1", "agentDefault/c32"} {
		fmt.Printf("peer %s: %+v\n", run, report.Timing[run])
	}
}
