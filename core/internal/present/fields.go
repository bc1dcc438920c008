package present

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/visible"
)

var (
	// nameKeys are the fields that can stand for their record.
	nameKeys = []string{"title", "full_name", "name", "display_name", "login", "username", "label", "subject", "summary", "product", "email"}
	// leadingKeys come first, in this order.
	leadingKeys = slices.Concat([]string{"number", "id", "key"}, nameKeys, []string{"status", "state", "total", "amount", "price", "currency", "type"})
	noisyWords  = []string{"url", "uri", "href", "links", "avatar", "etag", "gravatar"}
	secretWords = []string{"password", "secret", "token"}
	timeWords   = []string{"at", "date", "time", "timestamp"}

	camelHump = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	wholeURL  = regexp.MustCompile(`^\s*(?:[A-Za-z][A-Za-z0-9+.-]*://|data:|git@)\S+\s*$`)
)

// Records nest without end, but only the first levels are worth a line each.
const maxFieldDepth = 3

// flatten gives a record's presentable fields by dotted path. A nested record with a name is shown by it.
func flatten(record map[string]any) map[string]any {
	fields := map[string]any{}
	var walk func(prefix string, object map[string]any, depth int)
	walk = func(prefix string, object map[string]any, depth int) {
		for key, value := range object {
			if isNoisy(key) {
				continue
			}
			inner, nested := value.(map[string]any)
			if nested && nameOf(inner) == nil && depth < maxFieldDepth {
				walk(prefix+key+".", inner, depth+1)
			} else if value = brief(value); !isEmpty(value) && !mayBeSecret(prefix+key, value) {
				fields[prefix+key] = value
			}
		}
	}
	walk("", record, 1)
	return fields
}

// brief reduces a value to scalars that are not URLs.
func brief(value any) any {
	switch value := value.(type) {
	case string:
		if wholeURL.MatchString(value) {
			return nil
		}
	case map[string]any:
		return brief(nameOf(value))
	case []any:
		var items []any
		for _, item := range value {
			if record, ok := item.(map[string]any); ok && nameOf(record) == nil {
				return messages.ResultItems(len(value))
			}
			if item = brief(item); !isEmpty(item) {
				items = append(items, item)
			}
		}
		return items
	}
	return value
}

func nameOf(record map[string]any) any {
	for _, key := range nameKeys {
		if name, ok := record[key].(string); ok && name != "" {
			return name
		}
	}
	return nil
}

func isNoisy(key string) bool {
	return key == "node_id" || strings.HasPrefix(key, "_") && key != "_id" || hasWord(key, noisyWords)
}

// mayBeSecret is true of text that is not plainly a credential but is named after one, such as password_hint.
func mayBeSecret(path string, value any) bool {
	switch value.(type) {
	case bool, json.Number:
		return false
	}
	return hasWord(path, secretWords) && !hasWord(path, timeWords) && !hasWord(path, []string{"type", "name", "page"})
}

func isEmpty(value any) bool {
	switch value := value.(type) {
	case string:
		return strings.TrimSpace(value) == ""
	case []any:
		return len(value) == 0
	case map[string]any:
		return len(value) == 0
	}
	return value == nil
}

// rankFields orders the records' fields, the most telling first.
func rankFields(records ...map[string]any) []string {
	ranks := map[string]int{}
	for _, record := range records {
		for path := range record {
			if _, ranked := ranks[path]; !ranked {
				ranks[path] = rank(path, records)
			}
		}
	}
	return slices.SortedFunc(maps.Keys(ranks), func(a, b string) int { return cmp.Or(ranks[a]-ranks[b], strings.Compare(a, b)) })
}

func rank(path string, records []map[string]any) int {
	if i := slices.Index(leadingKeys, strings.Join(words(path), "_")); i >= 0 {
		return i - len(leadingKeys)
	}
	first := describe(nil, records[0][path])
	same := !slices.ContainsFunc(records, func(record map[string]any) bool { return describe(nil, record[path]) != first })
	penalty := 0
	for _, dull := range []bool{
		same, same && (records[0][path] == false || first == "0"), len(first) > maxDefaultCell,
		strings.Contains(path, "."), hasWord(path, timeWords), hasWord(path, []string{"id"}),
	} {
		if dull {
			penalty++
		}
	}
	return penalty
}

// describe words any value, with none of JSON's punctuation.
func describe(in *messages.Language, value any) string {
	switch value := value.(type) {
	case messages.Message:
		return in.Say(value)
	case bool:
		if value {
			return in.Say(messages.ResultYes)
		}
		return in.Say(messages.ResultNo)
	case []any:
		parts := make([]string, len(value))
		for i, item := range value {
			parts[i] = describeInner(in, item)
		}
		return strings.Join(parts, ", ")
	case map[string]any:
		var parts []string
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if !isEmpty(value[key]) {
				parts = append(parts, key+": "+describeInner(in, value[key]))
			}
		}
		return strings.Join(parts, ", ")
	}
	return jsonvalue.Text(value)
}

func describeInner(in *messages.Language, value any) string {
	switch value.(type) {
	case []any, map[string]any:
		return "(" + describe(in, value) + ")"
	}
	return describe(in, value)
}

func words(key string) []string {
	return strings.FieldsFunc(strings.ToLower(camelHump.ReplaceAllString(key, "$1 $2")), func(r rune) bool {
		return r == '_' || r == '-' || r == '.' || unicode.IsSpace(r)
	})
}

func hasWord(key string, among []string) bool {
	return slices.ContainsFunc(words(key), func(word string) bool { return slices.Contains(among, word) })
}

// label turns user.fullName into "User full name".
func label(path string) string {
	parts := words(path)
	for i, word := range parts {
		if word == "id" || word == "url" {
			parts[i] = strings.ToUpper(word)
		}
	}
	letters := []rune(cmp.Or(strings.Join(parts, " "), messages.ResultValue.String()))
	letters[0] = unicode.ToTitle(letters[0])
	return visible.Line(string(letters), maxDefaultCell)
}
