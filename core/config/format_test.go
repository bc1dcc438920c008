package config

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"gopkg.in/yaml.v3"
)

func TestJSONSchemaHasTheCompilersKeys(t *testing.T) {
	t.Parallel()
	var format struct {
		Defs map[string]struct{ Properties map[string]json.RawMessage } `json:"$defs"`
	}
	if err := json.Unmarshal(JSONSchema(), &format); err != nil {
		t.Fatal(err)
	}
	got, want := map[string][]string{}, map[string][]string{}
	for name, definition := range format.Defs {
		if definition.Properties != nil {
			got[name] = slices.Sorted(maps.Keys(definition.Properties))
		}
	}
	for _, s := range sections {
		want[s.name] = set(s.keys)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("schema.json differs from keys.go:\n%s", diff)
	}
}

func TestJSONSchemaAcceptsTheSamples(t *testing.T) {
	t.Parallel()
	format, err := jsonschema.UnmarshalJSON(bytes.NewReader(JSONSchema()))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("schema.json", format); err != nil {
		t.Fatal(err)
	}
	validator := compiler.MustCompile("schema.json")
	validate := func(text string) error {
		var value any
		if err := yaml.Unmarshal([]byte(text), &value); err != nil {
			t.Fatal(err)
		}
		return validator.Validate(value)
	}
	for _, path := range append(samples(t), "testdata/everything.yaml") {
		if err := validate(readText(t, path)); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
	if validate(base+"    efect: read\n") == nil {
		t.Error("the schema accepts an unknown key")
	}
}

func TestReferenceNamesEveryKey(t *testing.T) {
	t.Parallel()
	reference := readText(t, "../../docs/configuration.md")
	for _, s := range sections {
		for _, key := range s.keys {
			if !strings.Contains(reference, "`"+key+"`") {
				t.Errorf("the reference lacks %s of %s", key, s.noun)
			}
		}
	}
}

func readText(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
