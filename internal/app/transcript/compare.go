package transcript

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
)

// sheet sets what was expected beside what happened, line by line, for a diff.
type sheet struct {
	want, got strings.Builder
	faults    []string
}

func (s *sheet) add(key, want, got string) {
	write := func(to *strings.Builder, text string) {
		fmt.Fprintf(to, "%s: %s\n", key, strings.ReplaceAll(text, "\n", "\n  "))
	}
	write(&s.want, want)
	write(&s.got, got)
}

// text compares only what the author wrote down.
func (s *sheet) text(key, want, got string) {
	if want != "" {
		s.add(key, want, got)
	}
}

func (s *sheet) list(key string, want *texts, got []string) {
	if want != nil {
		lines := func(items []string) string { return strings.Join(slices.Concat([]string{""}, items), "\n") }
		s.add(key, lines(*want), lines(got))
	}
}

func (s *sheet) contains(where string, wanted texts, text string, want bool) {
	for _, phrase := range wanted {
		if found := strings.Contains(text, phrase); found && !want {
			s.faults = append(s.faults, fmt.Sprintf("%s holds %q", where, phrase))
		} else if !found && want {
			s.faults = append(s.faults, fmt.Sprintf("%s lacks %q", where, phrase))
		}
	}
}

func (s *sheet) request(key string, want expectedRequest, got sentRequest) {
	if want.Request != "" {
		s.add(key, readable(want.Request), readable(got.line))
	}
	for _, name := range slices.Sorted(maps.Keys(want.Headers)) {
		s.add(key+" "+name, want.Headers[name], got.headers.Get(name))
	}
	if want.Body != nil {
		s.add(key+" body", indented(jsonvalue.Text(want.Body.get())), indented(got.body))
	}
}

// readable lets a query be written as people read it. A path keeps its escapes, which decide its shape.
func readable(line string) string {
	path, query, _ := strings.Cut(line, "?")
	if plain, err := url.PathUnescape(query); err == nil && query != "" {
		return path + "?" + plain
	}
	return line
}

// indented makes JSON comparable whatever its key order. Any other body is left as it is.
func indented(body string) string {
	var decoded any
	if jsonvalue.Unmarshal([]byte(body), &decoded) != nil {
		return body
	}
	text, _ := json.MarshalIndent(decoded, "", "  ") // It was JSON a moment ago.
	return string(text)
}

func (p *player) compare(ctx context.Context, want expectation, result core.Result) []string {
	want.Status, want.Error = strings.ToLower(want.Status), strings.ToLower(want.Error)
	scene := p.script.scene
	s := &sheet{faults: slices.Compact(scene.surprises)}
	if len(scene.model) > 0 {
		s.faults = append(s.faults, "the model was not asked for every reply under model")
	}
	s.text("status", want.Status, string(result.Status))
	// A refusal passes only where it is expected.
	if code := cmp.Or(result.Error, &core.Failure{}).Code; want.Error != "" || code != "" && want.Status != string(core.StatusFailed) {
		s.add("error", cmp.Or(want.Error, "none"), cmp.Or(string(code), "none"))
	}
	if want.Private != nil {
		s.add("private", fmt.Sprint(*want.Private), fmt.Sprint(result.Private))
	}
	s.contains("the reply", want.Says, result.Text, true)
	s.contains("the result", want.NeverSays, result.Text+jsonvalue.Text(result), false)
	s.contains("the model's input", want.ModelSees, scene.modelSaw, true)
	var missing []string
	for _, field := range result.Missing {
		missing = append(missing, field.Name)
	}
	s.list("missing", want.Missing, missing)
	s.list("options", want.Options, labels(result.Selection))
	if want.Reads != nil {
		s.list("reads", new(texts(mapped(*want.Reads, readable))), mapped(scene.reads, readable))
	}
	switch {
	case want.Write != nil && len(scene.writes) == 0:
		s.add("write", cmp.Or(want.Write.Request, "any"), "none")
	case want.Write == nil && len(scene.writes) > 0:
		s.add("write", "none", scene.writes[0].line)
	case want.Write != nil:
		s.request("write", *want.Write, scene.writes[0])
	}
	if want.Card != nil {
		p.compareCard(ctx, s, *want.Card, result)
	}
	if difference := diff.Diff("expected", []byte(s.want.String()), "actual", []byte(s.got.String())); difference != nil {
		_, body, _ := strings.Cut(string(difference), "\n")
		s.faults = append(s.faults, "this step went differently:\n"+strings.TrimSpace(body))
	}
	return s.faults
}

// compareCard looks at the numbered card, or else the step's own, or else the latest.
func (p *player) compareCard(ctx context.Context, s *sheet, want expectedCard, result core.Result) {
	card := result.Confirmation
	if card == nil || want.Number != 0 {
		id, err := p.card(want.Number)
		if err == nil {
			result, err = p.engine.Confirmation(ctx, core.ConfirmationRequest{Confirmation: id})
		}
		if card = result.Confirmation; err != nil {
			s.faults = append(s.faults, err.Error())
			return
		}
	}
	s.text("card state", strings.ToLower(want.State), string(card.State))
	s.text("card summary", want.Summary, card.Summary)
	fields := map[string]string{}
	for _, detail := range card.Details {
		fields[detail.Name] = detail.Value
	}
	for _, name := range slices.Sorted(maps.Keys(want.Fields)) {
		s.add("card field "+name, want.Fields[name], fields[name])
	}
	s.list("card waiting", want.Waiting, card.Waiting)
	if want.ExpiresIn != 0 {
		s.add("card expires in", want.ExpiresIn.String(), card.ExpiresAt.Sub(p.now).String())
	}
	shown := sentRequest{card.Request.Method + " " + p.script.relative(card.Request.URL).String(), http.Header{}, card.Request.Body}
	for name, text := range card.Request.Headers {
		shown.headers.Set(name, text)
	}
	s.request("card request", want.expectedRequest, shown)
}

func labels(menu *core.Selection) []string {
	if menu == nil {
		return nil
	}
	return mapped(menu.Options, func(option core.Option) string { return option.Label })
}

func mapped[T any](items []T, text func(T) string) []string {
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = text(item)
	}
	return lines
}
