package turn

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/core/internal/route"
	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
)

// Config is one configuration and all that is built from it. A call uses one throughout.
type Config struct {
	Catalog  *catalog.Catalog
	Router   *route.Router
	Requests *request.Client
	// RoutingModel and PresentationModel may be nil.
	RoutingModel, PresentationModel model.Model
	// OwnPresenter means that the presentation model was configured, not defaulted.
	OwnPresenter bool
	// Configured, on the store's clock, tells the newer of two replicas' configurations.
	Configured time.Time
	// sensitive finds a sensitive field's value in a message. It may be nil.
	sensitive *regexp.Regexp
}

// NewConfig builds what a catalog needs. The presentation model defaults to the routing one.
func NewConfig(c *catalog.Catalog, requests *request.Client, routing, presentation model.Model, now time.Time) *Config {
	config := &Config{
		Catalog: c, Router: route.New(c), Requests: requests, RoutingModel: routing, PresentationModel: presentation,
		OwnPresenter: presentation != nil, Configured: now, sensitive: sensitivePattern(c),
	}
	if presentation == nil {
		config.PresentationModel = routing
	}
	return config
}

// sensitivePattern finds "NAME: …" for any sensitive field, up to the end of its line. It is nil if there is no such field.
func sensitivePattern(c *catalog.Catalog) *regexp.Regexp {
	var labels []string
	for _, tool := range c.Tools {
		for _, name := range tool.Sensitive {
			field, _ := tool.Input.Field(name)
			labels = append(labels, regexp.QuoteMeta(name), regexp.QuoteMeta(cmp.Or(field.Title, name)))
		}
	}
	if labels == nil {
		return nil
	}
	return regexp.MustCompile(`(?i)((?:^|[^\pL\pN])(?:` + strings.Join(slices.Compact(slices.Sorted(slices.Values(labels))), "|") + `)[ \t]*[:=][ \t]*)\S.*`)
}

// HideSensitive keeps a secret that was typed into a sentence from the model and the audit trail.
func (c *Config) HideSensitive(text string) string {
	if c.sensitive == nil {
		return text
	}
	return c.sensitive.ReplaceAllString(text, "${1}"+expr.Mask)
}
