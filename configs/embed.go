// Package configs holds the sample configurations.
package configs

import "embed"

// FS holds shop.yaml, gitea.yaml, gitea-admin.yaml and alertmanager.yaml.
//
//go:embed shop.yaml gitea.yaml gitea-admin.yaml alertmanager.yaml
var FS embed.FS
