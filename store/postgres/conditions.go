package postgres

import (
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
)

// parameters are the values of a statement that is put together from a filter.
type parameters []any

// bind adds a value and returns its placeholder.
func (p *parameters) bind(value any) string {
	*p = append(*p, value)
	return "$" + strconv.Itoa(len(*p))
}

// args has the statement planned afresh, since the best index depends on the values.
func (p *parameters) args() []any { return append([]any{pgx.QueryExecModeCacheDescribe}, *p...) }

func allOf(conditions []string) string {
	if len(conditions) == 0 {
		return "true"
	}
	return strings.Join(conditions, " AND ")
}
