package turn

import (
	"cmp"
	"context"
	"log/slog"

	"github.com/countersign-bot/countersign/core/internal/limit"
	"github.com/countersign-bot/countersign/core/internal/present"
	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/state"
)

// meteredModel charges each request to a budget, and traces it.
type meteredModel struct {
	model.Model
	call    *Call
	purpose string
	budget  limit.Budget
}

func (m meteredModel) Generate(ctx context.Context, request model.Request) (model.Response, error) {
	if err := m.call.Limiter.Charge(ctx, m.budget); err != nil {
		return model.Response{}, err
	}
	return m.call.Trace.Generate(ctx, m.purpose, m.Model, request)
}

func (c *Call) metered(m model.Model, purpose string, budget limit.Budget) model.Model {
	if m == nil {
		return nil
	}
	return meteredModel{m, c, purpose, budget}
}

// Routing is the routing model, or nil. The zero budget has no limit.
func (c *Call) Routing(budget limit.Budget) model.Model {
	return c.metered(c.RoutingModel, "routing", budget)
}

// Presentation is the presentation model, or nil.
func (c *Call) Presentation() model.Model {
	return c.metered(c.PresentationModel, "presentation", limit.ModelCalls(c.Catalog))
}

// Explains reports whether a model words a tool's results for someone. An agent has its own.
func (c *Call) Explains(tool *catalog.Tool, reader state.Party) bool {
	return c.Presents(tool) != catalog.Raw && c.PresentationModel != nil && reader.Agent == ""
}

// Presents is how a tool's results are shown in this call.
func (c *Call) Presents(tool *catalog.Tool) catalog.Presentation {
	return cmp.Or(c.Present, tool.Response.Present)
}

// Explain is empty where no explanation can be had: the result is shown either way.
func (t *Turn) Explain(ctx context.Context, tool *catalog.Tool, words string, projection present.Projection) string {
	text, err := present.Explain(ctx, t.Presentation(), t.ForModel(words), tool, projection)
	if err != nil {
		t.Trace.Warn(ctx, "a result could not be explained", err, slog.String("tool", tool.Name))
		return ""
	}
	return text
}

// ForModel is what a model may know when it answers a message. That is left out of the history, if it is the latest there.
func (t *Turn) ForModel(words string) present.Conversation {
	c := present.Conversation{Assistant: t.Catalog.Assistant, Message: words, Now: t.Loaded.Now}
	if words == "" { // After a form, nothing else shows the model which language to use.
		c.Assistant.Language = cmp.Or(c.Assistant.Language, t.Language().Tag())
	}
	if t.Session != nil {
		c.History = t.Session.Messages(t.Catalog.Assistant.History)
	}
	if last := len(c.History) - 1; last >= 0 && c.History[last] == (model.Message{Role: model.User, Text: words}) {
		c.History = c.History[:last]
	}
	return c
}
