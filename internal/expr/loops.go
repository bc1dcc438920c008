package expr

import "github.com/expr-lang/expr/ast"

// loop is a call of a function that evaluates its second argument for each element.
type loop struct {
	*machine
	list []any
	args []ast.Node // Those after the list.
}

type loopKind uint8

const (
	loopAll loopKind = iota
	loopAny
	loopNone
	loopOne
	loopCount
	loopFilter
	loopMap
	loopSum
	loopFind
	loopFindIndex
	loopFindLast
	loopFindLastIndex
	loopGroupBy
	loopSortBy
	loopReduce
)

var loops = map[string]loopKind{
	"all": loopAll, "any": loopAny, "none": loopNone, "one": loopOne, "count": loopCount,
	"filter": loopFilter, "map": loopMap, "sum": loopSum, "find": loopFind, "findIndex": loopFindIndex,
	"findLast": loopFindLast, "findLastIndex": loopFindLastIndex, "groupBy": loopGroupBy,
	"sortBy": loopSortBy, "reduce": loopReduce,
}

func (m *machine) loop(kind loopKind, n *ast.BuiltinNode) any {
	l := loop{m, m.elements(m.eval(n.Arguments[0])), n.Arguments[1:]}
	switch kind {
	case loopAll:
		return l.search(false, false) < 0
	case loopAny:
		return l.search(true, false) >= 0
	case loopNone:
		return l.search(true, false) < 0
	case loopOne:
		return len(l.filter()) == 1
	case loopCount:
		return integer(int64(len(l.filter())))
	case loopFilter:
		return l.filter()
	case loopMap:
		return l.mapped()
	case loopSum:
		return m.sum(l.mapped())
	case loopGroupBy:
		return l.groups()
	case loopSortBy:
		return m.sorted(l.list, l.mapped(), l.rest())
	case loopReduce:
		return l.reduce()
	default:
		return l.find(kind)
	}
}

// at evaluates the predicate, or takes the element itself where there is none.
func (l loop) at(index int, total any) any {
	l.spend(stepCost)
	element := normal(l.list[index])
	if len(l.args) == 0 {
		return element
	}
	l.frames = append(l.frames, frame{element: element, total: total, index: index})
	value := l.eval(l.args[0])
	l.frames = l.frames[:len(l.frames)-1]
	if l.lenient && isEmpty(value) {
		return nil
	}
	return there(value)
}

// rest evaluates the optional argument after the predicate.
func (l loop) rest() []any {
	if len(l.args) < 2 {
		return nil
	}
	return []any{there(l.eval(l.args[1]))}
}

func (l loop) search(wanted, backward bool) int {
	for i := range l.list {
		if backward {
			i = len(l.list) - 1 - i
		}
		if truth(l.at(i, nil)) == wanted {
			return i
		}
	}
	return -1
}

func (l loop) find(kind loopKind) any {
	switch at := l.search(true, kind == loopFindLast || kind == loopFindLastIndex); {
	case at < 0:
		return nil
	case kind == loopFindIndex || kind == loopFindLastIndex:
		return integer(int64(at))
	default:
		return normal(l.list[at])
	}
}

func (l loop) filter() []any {
	kept := []any{}
	for i, element := range l.list {
		if truth(l.at(i, nil)) {
			kept = append(kept, element)
		}
	}
	return kept
}

func (l loop) mapped() []any {
	l.spendEach(len(l.list), stepCost)
	results := make([]any, len(l.list))
	for i := range l.list {
		results[i] = l.at(i, nil)
	}
	return results
}

func (l loop) groups() map[string]any {
	groups := map[string]any{}
	for i, element := range l.list {
		key := l.text(l.at(i, nil))
		group, _ := groups[key].([]any)
		groups[key] = append(group, element)
	}
	return groups
}

func (l loop) reduce() any {
	var total any
	start := 0
	if initial := l.rest(); initial != nil {
		total = initial[0]
	} else if len(l.list) > 0 {
		total, start = normal(l.list[0]), 1
	}
	for i := start; i < len(l.list); i++ {
		total = l.at(i, total)
	}
	return total
}
