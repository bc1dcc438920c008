package schema

import (
	"encoding/json"
	"slices"
	"sync"

	"github.com/kaptinlin/jsonschema"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
)

// format is what a value of one format is, in words. It is zero for the width of an integer.
type format struct {
	wants    messages.Message
	examples []string
}

// formats are those that are asserted.
var formats = map[string]format{
	"email":                 {wants: messages.WantsEmail},
	"idn-email":             {wants: messages.WantsEmail},
	"date":                  {messages.WantsDate, []string{"2027-04-23"}},
	"date-time":             {messages.WantsDateTime, []string{"2027-04-23T14:30:00Z"}},
	"time":                  {messages.WantsTime, []string{"14:30:00Z"}},
	"duration":              {messages.WantsDuration, []string{"P3D", "PT90M"}},
	"uri":                   {messages.WantsFullAddress, []string{"https://example.com"}},
	"iri":                   {messages.WantsFullAddress, []string{"https://example.com"}},
	"uri-reference":         {wants: messages.WantsAddress},
	"iri-reference":         {wants: messages.WantsAddress},
	"uri-template":          {wants: messages.WantsAddressTemplate},
	"hostname":              {wants: messages.WantsHostName},
	"ipv4":                  {wants: messages.WantsIPv4},
	"ipv6":                  {wants: messages.WantsIPv6},
	"uuid":                  {wants: messages.WantsUUID},
	"json-pointer":          {wants: messages.WantsPointer},
	"relative-json-pointer": {wants: messages.WantsRelativePointer},
	"regex":                 {wants: messages.WantsRegularExpression},
	"int32":                 {},
	"int64":                 {},
}

func formatOf(view *node) format { return formats[view.text("format")] }

func (f format) isText() bool { return !f.wants.IsZero() }

var integerBits = map[string]int{"int32": 32, "int64": 64}

// unassertedFormats are in common use, and close in spelling to one that is asserted.
var unassertedFormats = []string{
	"int", "int8", "int16", "int128", "uint", "uint8", "uint16", "uint32", "uint64", "sint32", "sint64",
	"url", "urn", "uid", "guid", "ulid", "cuid", "uuid4", "uuidv4", "ip", "iban", "byte", "data", "name", "path", "file", "mime",
	"datetime", "dateTime", "date_time", "idn-hostname", "regexp",
}

// validator wraps one compiled schema, which is not safe for concurrent use.
type validator struct {
	mu       sync.Mutex
	compiled *jsonschema.Schema
}

// accepts validates a value that is inBounds against a part of the schema. Parts
// are compiled at first use, because most of a large catalog is never called.
func (s *Schema) accepts(schema, value any) bool {
	n := asNode(schema)
	if n == nil {
		return schema != false
	}
	cached, found := s.validators.Load(n)
	if !found {
		cached, _ = s.validators.LoadOrStore(n, &validator{})
	}
	v, _ := cached.(*validator)
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.compiled == nil {
		compiled, err := newCompiler().Compile(encode(s.standalone(n, keepRules)))
		if err != nil || len(compiled.UnresolvedReferenceURIs()) > 0 {
			return false // Compile finds every known cause; doubt refuses.
		}
		v.compiled = compiled
	}
	return v.compiled.Validate(value).IsValid()
}

// newCompiler is called for each schema, because a compiler remembers what it has seen.
func newCompiler() *jsonschema.Compiler {
	compiler := jsonschema.NewCompiler().SetAssertFormat(true)
	clear(compiler.Loaders)
	compiler.RegisterFormat("idn-email", jsonschema.IsEmail)
	for name, size := range integerBits {
		compiler.RegisterFormat(name, fitsBits(size))
	}
	return compiler
}

func fitsBits(size int) func(any) bool {
	return func(value any) bool {
		number, isNumber := value.(json.Number)
		if !isNumber {
			return true
		}
		rat, ok := jsonvalue.Rat(number)
		if !ok || !rat.IsInt() || !rat.Num().IsInt64() {
			return false
		}
		sign := rat.Num().Int64() >> (size - 1)
		return sign == 0 || sign == -1
	}
}

// keepRules leaves only what constrains a value, and spells OpenAPI's nullable as a type.
func keepRules(n *node) {
	if n.get("nullable") == true {
		if types := n.texts("type"); len(types) > 0 && !slices.Contains(types, "null") {
			n.set("type", anyList(append(types, "null")))
		}
		if n.has("enum") {
			n.set("enum", append(slices.Clone(n.list("enum")), nil))
		}
	}
	n.entries = slices.DeleteFunc(n.entries, func(e entry) bool {
		if name, isText := e.value.(string); isText && e.key == "format" {
			_, asserted := formats[name]
			return !asserted
		}
		k, known := keywords[e.key]
		return !known || k.role == roleNote
	})
}
