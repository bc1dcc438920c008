// Package openapi turns a Swagger 2 or OpenAPI 3 document into a configuration.
// docs/openapi.md describes the mapping. Nothing here uses the network.
package openapi

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/core/config"
)

// Options adjust an import. The zero value imports everything, for the document's own server.
type Options struct {
	// BaseURL is the API's address. If it has no path, it gets the document's.
	BaseURL string
	// Name is the API's name, and the stem of its variables. It defaults to a word of the document's title.
	Name string
	// Security names the security scheme to use. It defaults to the one that the most operations take.
	Security string
	// Tags, Operations and Paths select operations. One that matches any of them is imported.
	Tags, Operations, Paths []string
	// Lookups puts the proposed lookups in force, which are otherwise comments.
	Lookups bool
}

// Remark is something that an import could not express. Both parts are one line of visible text.
type Remark struct {
	// Subject is usually a method and a path.
	Subject string
	Reason  string
}

func remark(subject, reason string) Remark { return Remark{oneLine(subject), oneLine(reason)} }

// Result is a configuration, and how it falls short of the document.
type Result struct {
	YAML  []byte
	Tools int
	// LeftOut are the selected operations that did not become tools.
	LeftOut []Remark
	// Notes are about the API as a whole, and about what was dropped from a tool.
	Notes []Remark
}

// Report writes the remarks and a count, for a person.
func (r Result) Report() string {
	var out strings.Builder
	for _, note := range r.Notes {
		fmt.Fprintf(&out, "note: %s: %s\n", note.Subject, note.Reason)
	}
	for _, omission := range r.LeftOut {
		fmt.Fprintf(&out, "left out: %s: %s\n", omission.Subject, omission.Reason)
	}
	fmt.Fprintf(&out, "Imported %d of %d operations.\n", r.Tools, r.Tools+len(r.LeftOut))
	return out.String()
}

// Import reads the document called name from source. References to other files are
// relative to name. The configuration that it returns has been compiled. If no
// operation can be imported, the error comes with a Result that says why.
func Import(name string, source io.Reader, options Options) (Result, error) {
	doc, err := readDocument(name, source)
	if err != nil {
		return Result{}, err
	}
	var result Result
	var operations []*operation
	if operations, result.LeftOut = doc.operations(); len(operations) == 0 {
		return result, fmt.Errorf("%s has no operations under paths that can be read", name)
	}
	if operations, err = selected(operations, options); err != nil {
		return Result{}, err
	}
	a, err := newAPI(doc, operations, options)
	if err != nil {
		return Result{}, err
	}
	if !doc.get("webhooks").empty() {
		a.note("dropped the document's webhooks: the bot receives none")
	}
	tools := make([]*tool, len(operations))
	for i, o := range operations {
		tools[i] = newTool(a, o)
	}
	result.YAML, err = assemble(a.header(), tools, options.Lookups)
	result.account(a, tools)
	return result, err
}

func (r *Result) account(a *api, tools []*tool) {
	for _, note := range a.notes {
		r.Notes = append(r.Notes, remark(a.name, note))
	}
	for _, t := range tools {
		subject := t.String()
		if id := t.text("operationId"); id != "" {
			subject += " (" + id + ")"
		}
		if t.err != nil {
			r.LeftOut = append(r.LeftOut, remark(subject, t.err.Error()))
			continue
		}
		r.Tools++
		for _, note := range t.notes {
			r.Notes = append(r.Notes, remark(subject, note))
		}
	}
}

// assemble writes the tools that have not failed, and fails each that the compiler refuses.
func assemble(header string, all []*tool, lookups bool) ([]byte, error) {
	for {
		tools := slices.DeleteFunc(slices.Clone(all), func(t *tool) bool { return t.err != nil })
		if len(tools) == 0 {
			return nil, errors.New("no operation could be imported")
		}
		proposeLookups(tools)
		entries, starts := make([]string, len(tools)), make([]int, len(tools))
		line := 1 + strings.Count(header, "\n")
		for i, t := range tools {
			entries[i], starts[i] = t.yaml(lookups), line
			line += strings.Count(entries[i], "\n") + 1
		}
		written := []byte(header + strings.Join(entries, "\n"))
		_, err := config.Parse("imported.yaml", written, config.Options{Lenient: true, LookupEnv: func(string) (string, bool) { return "", false }})
		refusal, refused := errors.AsType[*config.Error](err)
		if !refused {
			return written, err
		}
		for _, problem := range refusal.Problems {
			next, _ := slices.BinarySearch(starts, problem.Line+1)
			if next == 0 {
				return nil, fmt.Errorf("the configuration would not be valid: %s", oneLine(problem.Message))
			}
			tools[next-1].fail("its tool would not be valid: %s", problem.Message)
		}
	}
}
