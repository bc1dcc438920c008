package eval

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
)

const (
	maxConfusions = 10
	// A model that fails this often in a row is down, and the other cases would only wait for it.
	maxFailuresInARow = 5
)

// Options adjust [Run].
type Options struct {
	// Model says that a model makes the proposals, so that its choices are scored too.
	Model bool
	// Progress, if set, is called after each case.
	Progress func(done, total int)
}

// Run scores the cases in order. A model's failure counts as a wrong choice; five
// in a row, or a failure of every case, end the run with an error.
func Run(ctx context.Context, cases []Case, propose func(context.Context, string) (core.Proposal, error), options Options) (Report, error) {
	t := tally{confusions: map[Confusion]int{}}
	failures := 0
	for i, c := range cases {
		proposal, err := propose(ctx, c.Message)
		if ctx.Err() != nil {
			return Report{}, ctx.Err()
		}
		if failures++; err == nil {
			failures = 0
		} else if !options.Model || failures == min(maxFailuresInARow, len(cases)) {
			return Report{}, fmt.Errorf("stopped at case %d of %d: %w", i+1, len(cases), err)
		}
		t.addRanking(c, proposal)
		t.addChoice(c, proposal, err)
		if options.Progress != nil {
			options.Progress(i+1, len(cases))
		}
	}
	return t.report(options.Model), nil
}

// share is the part of some cases for which something held.
type share struct{ held, of int }

func (s *share) add(held bool) {
	s.of++
	if held {
		s.held++
	}
}

func (s share) fraction() float64 { return float64(s.held) / float64(max(1, s.of)) }

type tally struct {
	first, firstFive, refusedNoTool, refusedValid, choice, args share

	model ModelReport
	// The keys have no Count.
	confusions map[Confusion]int
}

func (t *tally) addRanking(c Case, p core.Proposal) {
	if len(c.Expect) == 0 {
		return
	}
	at := slices.IndexFunc(p.Ranking, func(candidate core.Candidate) bool { return slices.Contains(c.Expect, candidate.Tool) })
	t.first.add(at == 0)
	t.firstFive.add(0 <= at && at < 5)
	got := p.Tool
	if got == "" && len(p.Ranking) > 0 {
		got = p.Ranking[0].Tool
	}
	if got != "" && !slices.Contains(c.Expect, got) {
		t.confusions[Confusion{Expected: c.Expect[0], Got: got}]++
	}
}

func (t *tally) addChoice(c Case, p core.Proposal, err error) {
	t.model.Tokens.Input += p.Usage.Input
	t.model.Tokens.Output += p.Usage.Output
	if err != nil {
		t.model.Errors++
		t.model.FirstError = cmp.Or(t.model.FirstError, err.Error())
	}
	refused := err == nil && p.Tool == "" && len(p.Close) == 0
	if len(c.Expect) == 0 {
		t.refusedNoTool.add(refused)
		t.choice.add(refused)
		return
	}
	right := err == nil && slices.Contains(c.Expect, p.Tool)
	t.refusedValid.add(refused)
	t.choice.add(right)
	if c.Args != nil {
		t.args.add(right && maps.EqualFunc(c.Args, p.Args, jsonvalue.Equal))
	}
}

func (t *tally) report(withModel bool) Report {
	report := Report{
		Cases:         t.choice.of,
		ValidCases:    t.first.of,
		NoToolCases:   t.refusedNoTool.of,
		RecallAt1:     t.first.fraction(),
		RecallAt5:     t.firstFive.fraction(),
		RefusedNoTool: t.refusedNoTool.fraction(),
		RefusedValid:  t.refusedValid.fraction(),
		Confused:      []Confusion{},
	}
	for pair, count := range t.confusions {
		pair.Count = count
		report.Confused = append(report.Confused, pair)
	}
	slices.SortFunc(report.Confused, func(a, b Confusion) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Expected, b.Expected), cmp.Compare(a.Got, b.Got))
	})
	report.Confused = report.Confused[:min(len(report.Confused), maxConfusions)]
	if withModel {
		t.model.ChoiceAccuracy = t.choice.fraction()
		t.model.ArgsAccuracy, t.model.ArgsCases = t.args.fraction(), t.args.of
		report.Model = &t.model
	}
	return report
}
