package conversation

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/core/internal/route"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
)

// Reference has the fields of core.Reference.
type Reference struct{ Text, ID, Email, URL string }

// shape is what a schema says about the kind of text that a field, or each item of a list, takes.
type shape struct {
	Format, Pattern string
	Items           *shape
}

// valueFor is empty unless the shape asks for something that the reference stands for.
func (r Reference) valueFor(s shape) string {
	switch {
	case s.Items != nil:
		return r.valueFor(*s.Items)
	case s.Format == "email", s.Format == "idn-email":
		return r.Email
	case s.Format == "uri", s.Format == "iri", s.Format == "url":
		return r.URL
	case s.Pattern != "":
		return r.ID
	}
	return ""
}

// dereference puts what the message's mentions and links stand for in their place, if the field takes the result.
func (c *Conversation) dereference(tool *catalog.Tool, name, text string) string {
	meant := c.spelledOut(tool, name, text)
	if _, problem := tool.Asked.ReadTyped(name, meant, c.LocalNow()); problem != nil {
		return text
	}
	return meant
}

// mentionedValues adds to a request's values what its mentions stand for, where just one field that has no value can take that.
func (c *Conversation) mentionedValues(text string, decision route.Decision) jsonvalue.Object {
	if len(c.references) == 0 || c.modelRoutes() || decision.Kind != route.Call {
		return decision.Args
	}
	gained := jsonvalue.Object{}
	for _, field := range decision.Tool.Offered.Fields() {
		if meant := c.spelledOut(decision.Tool, field.Name, text); meant != text && decision.Args[field.Name] == nil {
			if found, _ := route.Values(decision.Tool, meant, c.LocalNow()); found[field.Name] != nil {
				gained[field.Name] = found[field.Name]
			}
		}
	}
	if len(gained) != 1 {
		return decision.Args
	}
	maps.Copy(gained, decision.Args)
	return gained
}

// spelledOut replaces each mention and link by what it stands for in a field's shape.
func (c *Conversation) spelledOut(tool *catalog.Tool, name, text string) string {
	var wanted shape
	if field, _ := tool.Asked.Field(name); len(c.references) == 0 || json.Unmarshal(field.Schema, &wanted) != nil {
		return text
	}
	var changes []string
	// Of "@dan" and "@dana", the longer must be tried first.
	for _, r := range slices.SortedFunc(slices.Values(c.references), func(a, b Reference) int { return len(b.Text) - len(a.Text) }) {
		value := r.valueFor(wanted)
		namesake := func(other Reference) bool { return other.Text == r.Text && other.valueFor(wanted) != value }
		if value == "" || slices.ContainsFunc(c.references, namesake) {
			value = r.Text
		}
		if r.Text != "" {
			changes = append(changes, r.Text, value)
		}
	}
	return strings.NewReplacer(changes...).Replace(text)
}

func (c *Conversation) dereferenceAll(tool *catalog.Tool, typed map[string]string) map[string]string {
	meant := make(map[string]string, len(typed))
	for name, text := range typed {
		meant[name] = c.dereference(tool, name, text)
	}
	return meant
}
