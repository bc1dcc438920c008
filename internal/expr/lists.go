package expr

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/internal/messages"
)

func join(m *machine, args []any) any {
	separator := ""
	if len(args) > 1 {
		separator = text(args[1])
	}
	list := m.elements(args[0])
	m.spendEach(len(list), stepCost+len(separator))
	pieces := make([]string, len(list))
	for i, element := range list {
		pieces[i] = m.text(element)
	}
	return strings.Join(pieces, separator)
}

// samples gathers the arguments of max and its like, which may be lists.
func (m *machine) samples(args []any) []any {
	var all []any
	for _, arg := range args {
		m.weigh(arg)
		if list, ok := arg.([]any); ok {
			all = append(all, list...)
		} else {
			all = append(all, arg)
		}
	}
	if len(all) == 0 {
		panic(&Error{Message: messages.ExprEmptyList, empty: true})
	}
	return all
}

func (m *machine) sum(list []any) json.Number {
	total := integer(0)
	for _, element := range list {
		total = number(m.apply("+", total, normal(element)))
	}
	return total
}

func (m *machine) mean(list []any) json.Number {
	return arithmetic("/", m.sum(list), integer(int64(len(list))))
}

func median(m *machine, args []any) any {
	list := m.samples(args)
	slices.SortStableFunc(list, m.compare)
	return m.mean(list[(len(list)-1)/2 : len(list)/2+1])
}

func get(m *machine, args []any) any {
	m.weigh(args[1])
	value, _ := child(args[0], args[1])
	return value
}

func keys(m *machine, args []any) any {
	return m.eachKey(object(args[0]), func(key string) any { return key })
}

func toPairs(m *machine, args []any) any {
	fields := object(args[0])
	return m.eachKey(fields, func(key string) any { return []any{key, fields[key]} })
}

func fromPairs(m *machine, args []any) any {
	fields := map[string]any{}
	for _, element := range m.elements(args[0]) {
		pair := as[[]any](element, messages.ExprPair)
		if len(pair) != 2 {
			panic(failure(messages.ExprNotPairs))
		}
		m.spend(4 * stepCost)
		fields[m.text(pair[0])] = pair[1]
	}
	return fields
}

func merge(m *machine, args []any) any {
	merged := map[string]any{}
	for _, arg := range args {
		m.spendEach(len(object(arg)), 4*stepCost)
		maps.Copy(merged, object(arg))
	}
	return merged
}

func uniq(m *machine, args []any) any {
	kept := []any{}
	for _, element := range m.elements(args[0]) {
		if !m.within(element, kept) {
			kept = append(kept, element)
		}
	}
	return kept
}

func sortList(m *machine, args []any) any {
	list := m.elements(args[0])
	return m.sorted(list, list, args[1:])
}

// sorted orders a list by its parallel keys. order is empty, or holds "asc" or "desc".
func (m *machine) sorted(list, by, order []any) []any {
	direction := 1
	if len(order) > 0 && text(order[0]) != "asc" {
		if direction = -1; text(order[0]) != "desc" {
			panic(failure(messages.ExprBadSortOrder))
		}
	}
	m.spendEach(len(list), 2*stepCost)
	positions := make([]int, len(list))
	for i := range positions {
		positions[i] = i
	}
	slices.SortStableFunc(positions, func(a, b int) int { return direction * m.compare(by[a], by[b]) })
	result := make([]any, len(list))
	for i, at := range positions {
		result[i] = list[at]
	}
	return result
}
