package app

import (
	"context"
	"log/slog"
	"strings"

	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/catalog"
)

// Declared returns what a compiled configuration declares.
func Declared(compiled *config.Catalog) *catalog.Catalog {
	return catalog.Unseal((*catalog.Sealed)(compiled))
}

// LogWarnings logs what is worth mending in a configuration.
func LogWarnings(ctx context.Context, compiled *config.Catalog) {
	for _, warning := range compiled.Warnings() {
		slog.WarnContext(ctx, "the configuration has a warning", "warning", warning.String())
	}
}

// What a lenient compilation puts in the place of an unset variable.
const (
	unsetSecret = "unset-secret"
	unsetOrigin = "http://127.0.0.1:0"
)

// Unset reports whether an address is only a lenient compilation's placeholder.
func Unset(baseURL string) bool { return strings.HasPrefix(baseURL, unsetOrigin) }

// Usable reports whether a model is configured, and has its real key and address.
func Usable(model *catalog.Model) bool {
	return model != nil && model.APIKey != unsetSecret && !Unset(model.BaseURL)
}
