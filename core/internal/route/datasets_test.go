package route_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/internal/route"
	"github.com/countersign-bot/countersign/internal/app/eval"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
)

const shared = "../../../../shared"

func dataset(tb testing.TB, name string) (*catalog.Catalog, []eval.Case) {
	tb.Helper()
	read := func(file string) []byte {
		data, err := os.ReadFile(shared + "/data/routing/" + name + "/" + file)
		if err != nil {
			tb.Skip("../shared/data/routing is absent")
		}
		return data
	}
	var tools strings.Builder
	for line := range bytes.Lines(read("tools.jsonl")) {
		var tool struct {
			Name, Description string
			Examples          []string
			Input             json.RawMessage `json:"input_schema"`
		}
		if err := json.Unmarshal(line, &tool); err != nil {
			tb.Fatal(err)
		}
		fmt.Fprintf(&tools, "  %q: {%s, description: %q", tool.Name, get, tool.Description)
		if tool.Examples != nil {
			tools.WriteString(", hints: " + jsonvalue.Text(tool.Examples))
		}
		if tool.Input != nil {
			tools.WriteString(", input: " + string(tool.Input))
		}
		tools.WriteString("}\n")
	}
	c := compile(tb, preamble+tools.String())
	cases, err := eval.Read(name, bytes.NewReader(read("cases.jsonl")), slices.Collect(maps.Keys(c.ToolByName)))
	if err != nil {
		tb.Fatal(err)
	}
	return c, cases
}

func measure(t *testing.T, router *route.Router, cases []eval.Case) eval.Report {
	t.Helper()
	report, err := eval.Run(t.Context(), cases, func(ctx context.Context, text string) (core.Proposal, error) {
		var proposal core.Proposal
		decision, err := router.Route(ctx, route.Input{Message: text})
		for _, candidate := range decision.Shortlist {
			proposal.Ranking = append(proposal.Ranking, core.Candidate{Tool: candidate.Tool.Name})
		}
		if decision.Kind != route.NoTool {
			proposal.Tool = decision.Shortlist[0].Tool.Name
		}
		return proposal, err
	}, eval.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// TestDatasets prints the table in docs/routing.md.
func TestDatasets(t *testing.T) {
	t.Parallel()
	for name, floor := range map[string]float64{"toole": 0.66, "bfcl_live": 0.94, "clinc150": 0.92, "arbanking77": 0.76} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, cases := dataset(t, name)
			router := route.New(c)
			var heldOut []eval.Case
			for i := 1; i < len(cases); i += 2 {
				heldOut = append(heldOut, cases[i])
			}
			all := measure(t, router, cases)
			t.Logf("%s: recall@1 %.1f, recall@5 %.1f (held out %.1f), refused valid %.1f, refused no-tool %.1f of %d", name, 100*all.RecallAt1,
				100*all.RecallAt5, 100*measure(t, router, heldOut).RecallAt5, 100*all.RefusedValid, 100*all.RefusedNoTool, all.NoToolCases)
			if all.RecallAt5 < floor {
				t.Errorf("recall@5 is below %v", floor)
			}
			if all.NoToolCases > 0 && (all.RefusedNoTool < 0.68 || all.RefusedValid > 0.11) {
				t.Error("it must refuse 68% of no-tool messages and at most 11% of valid ones")
			}
		})
	}
}

// tenThousand repeats the data set with the longest texts under new names.
func tenThousand(b *testing.B) (*catalog.Catalog, []eval.Case) {
	c, cases := dataset(b, "bfcl_live")
	large := &catalog.Catalog{}
	for i := range 10_000 {
		tool := *c.Tools[i%len(c.Tools)]
		tool.Name = fmt.Sprintf("%s_v%d", tool.Name, i)
		large.Tools = append(large.Tools, &tool)
	}
	return large, cases
}

func BenchmarkIndex10000(b *testing.B) {
	c, _ := tenThousand(b)
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	before := heap()
	var router *route.Router
	for b.Loop() {
		router = route.New(c)
	}
	b.ReportMetric((heap()-before)/1e6, "MB-held")
	runtime.KeepAlive(router)
}

func BenchmarkShortlist10000(b *testing.B) {
	c, cases := tenThousand(b)
	router := route.New(c)
	for i := 0; b.Loop(); i++ {
		router.Rank(cases[i%len(cases)].Message, func(*catalog.Tool) bool { return true }, 12)
	}
}

func BenchmarkRouteTwoTools(b *testing.B) {
	router := route.New(compile(b, library))
	for b.Loop() {
		outcome(b, router, "renew the loan of dana@example.com for 20 days")
	}
}
