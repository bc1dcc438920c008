package slack

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"gopkg.in/yaml.v3"

	standin "github.com/countersign-bot/countersign/internal/testkit/standin/slack"
)

func readManifest[V any](t testing.TB) (manifest V) {
	t.Helper()
	check(t, yaml.Unmarshal(must(os.ReadFile("manifest.yaml"))(t), &manifest))
	return manifest
}

func manifestScopes(t testing.TB) []string {
	return readManifest[struct {
		OAuth struct{ Scopes struct{ Bot []string } } `yaml:"oauth_config"`
	}](t).OAuth.Scopes.Bot
}

func TestManifestFitsSlacksSchema(t *testing.T) {
	t.Parallel()
	var document any
	check(t, json.Unmarshal(must(os.ReadFile(sharedData(t, "manifest-schema/manifest.schema.1.0.0.json")))(t), &document))
	compiler := jsonschema.NewCompiler()
	compiler.UseRegexpEngine(func(pattern string) (jsonschema.Regexp, error) {
		return regexp.Compile(strings.ReplaceAll(pattern, `(?![\.\-])`, "")) // Go has no lookahead.
	})
	check(t, compiler.AddResource("manifest.json", document))
	schema := must(compiler.Compile("manifest.json"))(t)

	manifest := readManifest[map[string]any](t)
	check(t, schema.Validate(manifest))
	manifest["display_information"] = map[string]any{"name": strings.Repeat("x", 36)}
	if schema.Validate(manifest) == nil {
		t.Error("the schema took a name that is too long, so it checks nothing")
	}
}

func TestManifestNamesTheCommand(t *testing.T) {
	t.Parallel()
	commands := readManifest[struct {
		Features struct {
			Commands []struct{ Command string } `yaml:"slash_commands"`
		}
	}](t).Features.Commands
	if want := newWorkspace(t, overSocket, standin.Options{}).adapter.Traits().Command; len(commands) != 1 || commands[0].Command != want {
		t.Errorf("the manifest has %v, and help speaks of %s", commands, want)
	}
}

func TestDocsExplainEveryScope(t *testing.T) {
	t.Parallel()
	docs := string(must(os.ReadFile("../../docs/slack.md"))(t))
	if missing := slices.DeleteFunc(manifestScopes(t), func(scope string) bool { return strings.Contains(docs, "`"+scope+"`") }); len(missing) > 0 {
		t.Errorf("docs/slack.md does not name %q", missing)
	}
}
