// Package configs holds the sample configurations.
package configs

import "embed"

// FS holds shop.yaml, gitea.yaml and alertmanager.yaml.
//
//go:embed shop.yaml gitea.yaml alertmanager.yaml
var FS embed.FS
