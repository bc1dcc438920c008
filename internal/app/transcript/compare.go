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

// blankMarks undoes the escaping that parsing an address gives the marks of a blank.
var blankMarks = strings.NewReplacer(url.PathEscape("‹"), "‹", url.PathEscape("›"), "›")

// comparison sets what was expected beside what happened, line by line, for a diff.
type comparison struct {
	want, got strings.Builder
	faults    []string
}

func (c *comparison) add(key, want, got string) {
	write := func(to *strings.Builder, text string) {
		fmt.Fprintf(to, "%s: %s\n", key, strings.ReplaceAll(text, "\n", "\n  "))
	}
	write(&c.want, want)
	write(&c.got, got)
}

// text compares only what the author wrote down.
func (c *comparison) text(key, want, got string) {
	if want != "" {
		c.add(key, want, got)
	}
}

func (c *comparison) list(key string, want *texts, got []string) {
	if want != nil {
		lines := func(items []string) string { return strings.Join(slices.Concat([]string{""}, items), "\n") }
		c.add(key, lines(*want), lines(got))
	}
}

func (c *comparison) contains(where string, wanted texts, text string, want bool) {
	for _, phrase := range wanted {
		if found := strings.Contains(text, phrase); found && !want {
			c.faults = append(c.faults, fmt.Sprintf("%s holds %q", where, phrase))
		} else if !found && want {
			c.faults = append(c.faults, fmt.Sprintf("%s lacks %q", where, phrase))
		}
	}
}

func (c *comparison) request(key string, want expectedRequest, got sentRequest) {
	if want.Request != "" {
		c.add(key, readable(want.Request), readable(got.line))
	}
	for _, name := range slices.Sorted(maps.Keys(want.Headers)) {
		c.add(key+" "+name, want.Headers[name], got.headers.Get(name))
	}
	if want.Body != nil {
		c.add(key+" body", indented(jsonvalue.Text(want.Body.get())), indented(got.body))
	}
}

// writes lets no write pass that the step does not expect.
func (c *comparison) writes(want expectation, sent []sentRequest) {
	var wanted []expectedRequest
	key := func(int) string { return "write" }
	switch one := want.Write; {
	case want.Writes != nil:
		wanted, key = *want.Writes, func(i int) string { return fmt.Sprint("write ", i+1) }
	case one != nil && one.Request == "" && one.Headers == nil && one.Body == nil && len(sent) > 0:
		return
	case one != nil:
		wanted = []expectedRequest{*one}
	}
	for i := range max(len(wanted), len(sent)) {
		switch {
		case i >= len(sent):
			c.add(key(i), cmp.Or(wanted[i].Request, "any"), "none")
		case i >= len(wanted):
			c.add(key(i), "none", sent[i].line)
		default:
			c.request(key(i), wanted[i], sent[i])
		}
	}
}

// readable lets a query be written as people read it. A path keeps its escapes, which decide its shape.
func readable(line string) string {
	line = blankMarks.Replace(line)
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
	played := p.script.stepState
	c := &comparison{faults: slices.Compact(played.unexpected)}
	if len(played.model) > 0 {
		c.faults = append(c.faults, "the model was not asked for every reply under model")
	}
	c.text("status", want.Status, string(result.Status))
	c.text("tool", want.Tool, result.Tool)
	// A refusal passes only where it is expected.
	if code := cmp.Or(result.Error, &core.Failure{}).Code; want.Error != "" || code != "" && want.Status != string(core.StatusFailed) {
		c.add("error", cmp.Or(want.Error, "none"), cmp.Or(string(code), "none"))
	}
	if want.Private != nil {
		c.add("private", fmt.Sprint(*want.Private), fmt.Sprint(result.Private))
	}
	c.contains("the reply", want.Says, result.Text, true)
	c.contains("the result", want.NeverSays, result.Text+jsonvalue.Text(result), false)
	c.contains("the model's input", want.ModelSees, played.modelSaw, true)
	var missing []string
	for _, field := range result.Missing {
		missing = append(missing, field.Name)
	}
	c.list("missing", want.Missing, missing)
	c.list("options", want.Options, labels(result.Selection))
	if want.Messages != nil {
		c.add("messages", fmt.Sprint(*want.Messages), fmt.Sprint(len(played.posted)))
	}
	c.list("offers", want.Offers, offerLabels(played.posted))
	if want.Told != nil {
		c.list("told", new(texts(slices.Sorted(slices.Values(*want.Told)))), slices.Sorted(slices.Values(played.told)))
	}
	if want.Reads != nil {
		c.list("reads", new(texts(mapped(*want.Reads, readable))), mapped(played.reads, readable))
	}
	c.writes(want, played.writes)
	if want.Card != nil {
		p.compareCard(ctx, c, *want.Card, result)
	}
	if difference := diff.Diff("expected", []byte(c.want.String()), "actual", []byte(c.got.String())); difference != nil {
		_, body, _ := strings.Cut(string(difference), "\n")
		c.faults = append(c.faults, "this step went differently:\n"+strings.TrimSpace(body))
	}
	return c.faults
}

// compareCard looks at the numbered card, or else the step's own, or else the latest.
func (p *player) compareCard(ctx context.Context, c *comparison, want expectedCard, result core.Result) {
	card := result.Confirmation
	if card == nil || want.Number != 0 {
		id, err := p.card(want.Number)
		if err == nil {
			result, err = p.engine.Confirmation(ctx, core.ConfirmationRequest{Confirmation: id})
		}
		if card = result.Confirmation; err != nil {
			c.faults = append(c.faults, err.Error())
			return
		}
	}
	c.text("card state", strings.ToLower(want.State), string(card.State))
	c.text("card summary", want.Summary, card.Summary)
	fields := map[string]string{}
	for _, detail := range card.Details {
		fields[detail.Name] = detail.Value
	}
	for _, name := range slices.Sorted(maps.Keys(want.Fields)) {
		c.add("card field "+name, want.Fields[name], fields[name])
	}
	for _, name := range slices.Sorted(maps.Keys(want.Arguments)) {
		c.add("card argument "+name, indented(string(jsonvalue.Encode(want.Arguments[name].get()))), indented(string(card.Arguments[name])))
	}
	c.list("card waiting", want.Waiting, card.Waiting)
	if want.ExpiresIn.Duration != 0 {
		c.add("card expires in", want.ExpiresIn.String(), card.ExpiresAt.Sub(p.now).String())
	}
	c.request("card request", want.expectedRequest, p.shown(card.Request))
	p.comparePlan(c, want, card)
}

func (p *player) shown(request core.Request) sentRequest {
	shown := sentRequest{request.Method + " " + p.script.relative(request.URL).String(), http.Header{}, request.Body}
	for name, text := range request.Headers {
		shown.headers.Set(name, text)
	}
	return shown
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
