package schema

import (
	"strings"
	"testing"
)

func TestInputsCheckTheirDefaults(t *testing.T) {
	t.Parallel()
	var inputs Inputs
	for _, c := range []struct{ property, fault string }{
		{`{"type": "integer", "default": 5}`, ""},
		{`{"type": "integer", "default": "5"}`, "properties/a/default: the default must be a whole number"},
		{`{"type": "integer", "default": null}`, ""},
		{`{"type": ["string", null], "default": "x"}`, ""},
		{`{"enum": ["open"], "default": "all"}`, "properties/a/default: the default must be"},
		{`{"enum": ["yes", "no"], "default": true}`, "the default must be yes or no"},
		{`{"type": "string", "format": "email", "default": "nobody"}`, "an email address"},
		{`{"$ref": "#/$defs/small", "default": 3}`, ""},
		{`{"$ref": "#/$defs/small", "default": 4}`, "properties/a/default"},
		{`{"items": {"properties": {"b": {"type": "boolean", "default": "yes"}}}}`, "properties/a/items/properties/b/default: the default must be true or false"},
		{`{"properties": {"default": {"type": "boolean"}}}`, ""},
	} {
		_, faults := inputs.Compile(parse([]byte(`{"$defs": {"small": {"maximum": 3}}, "properties": {"a": ` + c.property + `}}`)))
		got := ""
		for _, fault := range faults {
			got += strings.Join(fault.Path, "/") + ": " + fault.Message
		}
		if (got == "") != (c.fault == "") || !strings.Contains(got, c.fault) {
			t.Errorf("%s: got %q, want %q", c.property, got, c.fault)
		}
	}
}
