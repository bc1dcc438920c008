package config

import "github.com/countersign-bot/countersign/internal/catalog"

// Catalog is a compiled configuration. It never changes and is safe to share.
type Catalog catalog.Sealed
