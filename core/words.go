package core

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/internal/schema"
)

// refusal is a failed result on its way up the stack.
type refusal struct {
	Failure
	// beside holds what the result carries besides the failure.
	beside Result
	// recordGone marks an API's answer that the thing looked up does not exist.
	recordGone bool
}

func refuse(code Code, format string, values ...any) *refusal {
	return &refusal{Failure: Failure{Code: code, Message: fmt.Sprintf(format, values...)}}
}

func refuseValues(problems []schema.Problem) *refusal {
	refused := &refusal{Failure: Failure{Code: CodeInvalidInput, Fields: map[string]string{}}}
	for _, problem := range problems {
		if _, said := refused.Fields[problem.Field]; !said {
			refused.Fields[problem.Field] = problem.Message
			refused.Message = strings.TrimSpace(refused.Message + " " + problem.Message)
		}
	}
	delete(refused.Fields, "")
	return refused
}

func (r *refusal) Error() string { return r.Message }

func (r *refusal) with(beside Result) *refusal {
	r.beside = beside
	return r
}

func (r *refusal) result() Result {
	result := r.beside
	result.Status, result.Error, result.Private = StatusFailed, &r.Failure, true
	return result.saying(plain("%s", r.Message))
}

// asResult turns a refusal into its result, and leaves any other error as it is.
func asResult(result Result, err error) (Result, error) {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused.result(), nil
	}
	return result, err
}

// passing reports a failure that may be over when the call is repeated.
func (f *Failure) passing() bool {
	return f != nil && (f.Code == CodeRateLimited || f.Code == CodeUnavailable || f.Code == CodeModelError)
}

func plain(format string, values ...any) Part { return Part{PartText, fmt.Sprintf(format, values...)} }

func echo(format string, values ...any) Part { return Part{PartEcho, fmt.Sprintf(format, values...)} }

func reply(status Status, parts ...Part) Result { return Result{Status: status}.saying(parts...) }

// saying replaces the result's words.
func (r Result) saying(parts ...Part) Result {
	r.Parts = nil
	var paragraphs []string
	for _, part := range parts {
		if part.Text != "" {
			r.Parts, paragraphs = append(r.Parts, part), append(paragraphs, part.Text)
		}
	}
	r.Text = strings.Join(paragraphs, "\n\n")
	return r
}

// after puts words before the result's own.
func (r Result) after(parts ...Part) Result {
	if len(parts) == 0 {
		return r
	}
	return r.saying(slices.Concat(parts, r.Parts)...)
}

// then adds words after the result's own.
func (r Result) then(parts ...Part) Result { return r.saying(slices.Concat(r.Parts, parts)...) }

// listed joins words as "a, b and c".
func listed(words []string, conjunction string) string {
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
	}
	return strings.Join(words, "")
}
