package route

import (
	"slices"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/core/internal/retrieve"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/schema"
)

const (
	// A longer message gives only what it spells out. It is never read in part, since its end may take back its start.
	maxPieces = 200
	// longestChoice is in words.
	longestChoice = 4
)

// Values finds, with no model, the values that a message gives a tool beyond doubt. It never gives
// a sensitive or lookup-owned one. The remarks are about what was passed over.
func Values(tool *catalog.Tool, message string, now time.Time) (args map[string]any, remarks []messages.Message) {
	return find(tool, message, func() wording { return readWording(message) }, now).result()
}

// finder shares a message's clues out among one tool's fields.
type finder struct {
	wording
	tool  *catalog.Tool
	now   time.Time
	slots []*slot
	// placed counts the clues that some field could take, and firm those that their title or shape gives to one.
	placed, firm int
}

// find takes a source of the message's wording, which several tools can share and one without fields never needs.
func find(tool *catalog.Tool, message string, read func() wording, now time.Time) *finder {
	f := &finder{tool: tool, now: now, slots: slotsOf(tool)}
	if len(f.slots) == 0 {
		return f
	}
	if rest := f.takeSpelled(message); rest != message {
		f.wording = readWording(rest)
	} else {
		f.wording = read()
	}
	f.clues = f.withChoices(f.withCurrencies(f.clues))

	titles := f.titles()
	for i, c := range f.clues {
		for _, s := range titles[i] {
			if f.suits(s, c, true) {
				s.titled = append(s.titled, c)
			}
		}
	}
	for i, c := range f.clues {
		if len(titles[i]) > 0 {
			f.place(c, slices.DeleteFunc(titles[i], func(s *slot) bool { return !f.suits(s, c, true) }), true)
		} else {
			f.place(c, f.takers(c), false)
		}
	}
	for _, s := range f.slots {
		f.settle(s)
	}
	return f
}

// withCurrencies parts "20 USD" for a tool that takes the currency in a field of its own.
func (f *finder) withCurrencies(clues []clue) (parted []clue) {
	for _, c := range clues {
		if c.look == schema.LookMoney && c.to == c.from+2 {
			number, code := f.run(c.from, c.from+1), f.run(c.from+1, c.to)
			if len(code.text) == len("USD") && schema.LookOf(number.text) == schema.LookNumber && slices.ContainsFunc(f.slots, func(s *slot) bool { return f.takesCurrency(s, code) }) {
				number.look, code.look = schema.LookNumber, schema.LookChoice
				parted = append(parted, number, code)
				continue
			}
		}
		parted = append(parted, c)
	}
	return parted
}

func (f *finder) takesCurrency(s *slot, c clue) bool {
	return (s.calledBy("currency") || s.calledBy("wahrung")) && schema.LookOf("1 "+c.text) == schema.LookMoney && f.reads(s, c.text)
}

// withChoices adds the plain words that are one of a field's choices.
func (f *finder) withChoices(clues []clue) []clue {
	f.clues = clues
	ofTool := retrieve.Words(f.tool.Name + " " + f.tool.Title)
	// Reading is slow, so only words that the schema has are tried.
	var known []string
	for _, s := range f.slots {
		if s.Look == schema.LookChoice {
			known = append(known, retrieve.Words(string(s.Schema))...)
		}
	}
	possible := func(at int) bool {
		return known != nil && !f.inClue(at) && hasAll(known, retrieve.Words(f.pieces[at].text))
	}
	for from := range f.pieces {
		for to := from + 1; to <= min(from+longestChoice, len(f.pieces)) && possible(to-1); to++ {
			c := f.run(from, to)
			c.look = schema.LookChoice
			if !slices.ContainsFunc(f.slots, func(s *slot) bool {
				word := retrieve.Fold(c.text)
				// "Open an issue" says nothing of an optional state, nor "a" of a grade.
				common := retrieve.IsStopWord(word) || len(word) == 1 || !s.Required && (from == 0 || slices.Contains(ofTool, word))
				return s.Look == schema.LookChoice && (!common || s.calledBy(f.before(from))) && f.reads(s, c.text)
			}) {
				continue
			}
			// Of "oak" and "dark oak", the longer is meant.
			if last := len(clues) - 1; last >= 0 && clues[last].look == schema.LookChoice && clues[last].from <= from && from < clues[last].to {
				if to > clues[last].to && clues[last].from == from {
					clues[last] = c
				}
				continue
			}
			clues = append(slices.Clip(clues), c)
		}
	}
	return slices.SortedFunc(slices.Values(clues), func(a, b clue) int { return a.from - b.from })
}

// titles lists, for each clue, the fields that the words beside it name.
func (f *finder) titles() [][]*slot {
	before, after := make([][]*slot, len(f.clues)), make([][]*slot, len(f.clues))
	for i, c := range f.clues {
		before[i] = f.titledBefore(c)
		for _, s := range f.slots {
			counted := c.look == schema.LookNumber && s.numeric() && s.counts(f.after(c))
			if counted || c.look == schema.LookChoice && s.calledBy(f.after(c)) && f.suits(s, c, true) {
				after[i] = append(after[i], s)
			}
		}
	}
	// A title between two values belongs to the one that has no other, as in "3 laptops 2 screens".
	for i := 1; i < len(f.clues); i++ {
		if f.clues[i].from == f.clues[i-1].to+1 && after[i-1] != nil && before[i] != nil {
			if before[i-1] == nil {
				before[i] = nil
			} else {
				after[i-1] = nil
			}
		}
	}
	for i := range before {
		before[i] = append(before[i], slices.DeleteFunc(after[i], func(s *slot) bool { return slices.Contains(before[i], s) })...)
	}
	return before
}

// titledBefore finds the fields that have the most of the words before a clue. A field that does not
// suit still claims a number or a code: the 12 of "room 12" is no count.
func (f *finder) titledBefore(c clue) (best []*slot) {
	most := 0
	for _, s := range f.slots {
		suits, count := f.suits(s, c, true), 0
		if !suits && !s.sensitive && c.look != schema.LookNumber {
			continue
		}
		for at := c.from; f.before(at) != "" && !f.inClue(at-1); at-- {
			if word := f.before(at); s.calledBy(word) || suits && at == c.from && s.pointedToBy(word) {
				count += 2
			} else if count > 0 || !links[word] {
				break
			}
		}
		if suits && count > 0 {
			count++
		}
		if count > most {
			best, most = nil, count
		}
		if count > 0 && count == most {
			best = append(best, s)
		}
	}
	return best
}

// takers lists the fields that could take a clue which no title is beside.
func (f *finder) takers(c clue) []*slot {
	if c.look == schema.LookNumber && f.nounAfter(c) && !f.negated(c) {
		return nil // It counts something that the tool does not take.
	}
	takers := slices.DeleteFunc(slices.Clone(f.slots), func(s *slot) bool {
		if s.sensitive && (c.look == schema.LookText || c.look == schema.LookNumber) && f.reads(s, c.text) {
			return false
		}
		return !f.suits(s, c, false) || s.owned && s.Look != schema.LookShaped && !strings.HasPrefix(c.text, "#")
	})
	// Each of these narrows the takers if it leaves any.
	for _, keeps := range []func(*slot) bool{
		func(s *slot) bool { return f.reads(s, f.textFor(s, c)) },
		func(s *slot) bool { return s.Look == schema.LookShaped && c.look == schema.LookText },
		func(s *slot) bool { return !s.given && s.titled == nil },
	} {
		if kept := slices.DeleteFunc(slices.Clone(takers), func(s *slot) bool { return !keeps(s) }); len(kept) > 0 {
			takers = kept
		}
	}
	// "Amount 20, sorry, 30" and "2 to 3 desks" are in doubt whatever other field is free.
	for _, s := range f.slots {
		if !slices.Contains(takers, s) && slices.ContainsFunc(s.titled, func(titled clue) bool { return f.rivals(s, titled, c) }) {
			takers = append(takers, s)
		}
	}
	return takers
}

// rivals reports whether a clue stands close to one of its look that has a slot's title, with no other title between.
func (f *finder) rivals(s *slot, titled, c clue) bool {
	between := f.pieces[min(titled.to, c.to):max(titled.from, c.from)]
	if titled.from < c.from && len(between) > 0 && s.calledBy(between[0].word) {
		between = between[1:]
	}
	return c.look == titled.look && c.look != schema.LookText && c.look != schema.LookChoice && len(between) <= 2 &&
		!slices.ContainsFunc(between, func(p piece) bool { return f.isTitle(p.word) })
}

// place gives a clue to its one taker, or casts doubt on all that could take it.
func (f *finder) place(c clue, takers []*slot, titled bool) {
	if len(takers) > 0 || titled {
		f.placed++
	}
	asked := slices.ContainsFunc(takers, func(s *slot) bool { return s.Required })
	for _, s := range takers {
		if s.given {
			continue
		}
		s.clues = append(s.clues, c)
		s.noted = s.noted || len(takers) == 1 || !asked
		if len(takers) > 1 || !f.sure(s, c, titled) {
			s.doubted = true
		} else if c.look != schema.LookChoice && (titled || s.Look == schema.LookShaped) && !s.owned && !s.sensitive && f.reads(s, f.textFor(s, c)) {
			f.firm++
		}
	}
}

// settle reads a slot's clues, which must agree, or be one whole list.
func (f *finder) settle(s *slot) {
	if s.given {
		f.placed, f.firm = f.placed+1, f.firm+1
		return
	}
	var texts []string
	for _, c := range s.clues {
		texts = append(texts, f.textFor(s, c))
	}
	if s.Kind == schema.KindList && len(texts) > 0 {
		s.doubted = s.doubted || !f.wholeList(s.clues)
		texts = []string{strings.Join(texts, "\n") + "\n"}
	}
	for i, text := range texts {
		value, problem := f.tool.Input.ReadTyped(s.Name, text, f.now)
		if problem != nil && len(texts) == 1 && !s.doubted {
			s.problem = problem.Message
		}
		s.doubted = s.doubted || problem != nil || i > 0 && !jsonvalue.Equal(value, s.value)
		s.value = value
	}
}

// wholeList reports whether clues stand in a row, with no further item beside them that was not understood.
func (f *finder) wholeList(clues []clue) bool {
	for i := 1; i < len(clues); i++ {
		gap := f.pieces[clues[i-1].to:clues[i].from]
		if len(gap) > 1 || len(gap) == 1 && !joiners[gap[0].word] || len(gap) == 0 && clues[i].look == schema.LookNumber && !f.pieces[clues[i].from-1].listed {
			return false
		}
	}
	first, last := clues[0].from, clues[len(clues)-1]
	return !joiners[f.before(first)] && (first == 0 || !f.pieces[first-1].listed) && !joiners[f.after(last)] && !f.pieces[last.to-1].listed
}

func (f *finder) result() (args map[string]any, remarks []messages.Message) {
	args = map[string]any{}
	for _, s := range f.slots {
		switch {
		case s.sensitive || s.owned:
		case s.value != nil && !s.doubted:
			args[s.Name] = s.value
		case !s.Required && (s.noted || !s.problem.IsZero()):
			remarks = append(remarks, messages.Sentences(s.problem, messages.TypedLeftOut(s.Title)))
		case !s.problem.IsZero():
			remarks = append(remarks, s.problem)
		}
	}
	return args, remarks
}
