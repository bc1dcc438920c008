package route

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/visible"
)

// A tool's name is in lower case, so these cannot collide with one.
const (
	amendName  = "Amend"
	chooseName = "Choose"
)

const (
	// maxDescription, with the title and hints, stays within the 1,024 characters that some providers allow.
	maxDescription = 640
	maxHints       = 3
	maxHint        = 80
	maxTitle       = 100
)

// offer is all that a model learns of a tool.
func (r *Router) offer(tool *catalog.Tool) model.Tool {
	if cached, ok := r.offers.Load(tool); ok {
		return cached.(model.Tool)
	}
	description := heading(tool, maxDescription)
	if len(tool.Hints) > 0 {
		description += "\nExample messages:"
		for _, hint := range tool.Hints[:min(len(tool.Hints), maxHints)] {
			description += "\n- " + visible.Line(hint, maxHint)
		}
	}
	offer := model.Tool{Name: tool.Name, Description: description, Input: allOptional(tool.Offered.ForModel())}
	r.offers.Store(tool, offer)
	return offer
}

// heading is the description, after the title where that adds to the name.
func heading(tool *catalog.Tool, limit int) string {
	title, description := visible.Line(tool.Title, maxTitle), visible.Line(tool.Description, limit)
	switch {
	case description == "":
		return title
	case title == "" || strings.EqualFold(title, strings.ReplaceAll(tool.Name, "_", " ")):
		return description
	}
	return title + ": " + description
}

// allOptional lifts the demand for fields. A model that must fill one invents a
// value or asks in prose; the engine asks better, with a form.
func allOptional(input json.RawMessage) json.RawMessage {
	var keywords map[string]json.RawMessage
	if json.Unmarshal(input, &keywords) != nil {
		return input
	}
	for _, demand := range []string{"required", "dependentRequired", "minProperties"} {
		delete(keywords, demand)
	}
	return json.RawMessage(jsonvalue.Text(keywords))
}

// pendingOffers are the ways to continue an unfinished request.
func (r *Router) pendingOffers(pending *Pending) []model.Tool {
	var offers []model.Tool
	if pending.amendable() {
		offers = append(offers, model.Tool{
			Name: amendName,
			Description: "Answer a question about the unfinished " + pending.Tool.Name + " request, or correct one of its values. " +
				"Give only the fields that are new or changed; the others are kept.",
			Input: r.offer(pending.Tool).Input,
		})
	}
	if pending.hasMenu() {
		offers = append(offers, model.Tool{
			Name:        chooseName,
			Description: "Pick the option of the menu on show that the person has chosen. Not for a question about an option.",
			Input: fmt.Appendf(nil, `{"type":"object","properties":{"option":{"type":"integer","minimum":1,"maximum":%d,`+
				`"description":"The option's number."}},"required":["option"]}`, len(pending.Options)),
		})
	}
	return offers
}

func (p *Pending) amendable() bool {
	return p != nil && p.Tool != nil && len(p.Tool.Offered.Fields()) > 0
}

func (p *Pending) hasMenu() bool { return p != nil && len(p.Options) > 0 }
