package messages

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// speakers are the folders that answer people, and the files in them whose sentences are for a model alone.
var speakers = map[string][]string{
	"core":                       nil,
	"core/internal/access":       nil,
	"core/internal/apicall":      nil,
	"core/internal/approval":     nil,
	"core/internal/card":         nil,
	"core/internal/conversation": {"history.go"},
	"core/internal/flow":         nil,
	"core/internal/limit":        nil,
	"core/internal/present":      {"words.go"},
	"core/internal/reply":        nil,
	"core/internal/request":      nil,
	"core/internal/session":      nil,
	"core/internal/turn":         nil,
	"adapters":                   nil,
	"adapters/console":           nil,
	"adapters/httpapi":           nil,
	"adapters/mcp":               {"tools.go", "server.go"},
	"internal/expr":              nil,
	"internal/schema":            {"model.go"},
}

func TestNoSentenceStandsOutsideThisPackage(t *testing.T) {
	t.Parallel()
	sentence := regexp.MustCompile(`^(\p{Lu}|%s )\p{Ll}* .*[.?:…]$|\. \p{Lu}\p{Ll}* `)
	for folder, forModels := range speakers {
		files, _ := filepath.Glob(filepath.Join("../..", folder, "*.go"))
		if len(files) == 0 {
			t.Errorf("there is no folder %s", folder)
		}
		for _, path := range files {
			if strings.HasSuffix(path, "_test.go") || slices.Contains(forModels, filepath.Base(path)) {
				continue
			}
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
			if err != nil {
				t.Fatal(err)
			}
			for node := range ast.Preorder(file) {
				if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
					if text, _ := strconv.Unquote(literal.Value); sentence.MatchString(text) {
						t.Errorf("%s says %s", path, literal.Value)
					}
				}
			}
		}
	}
}
