package redact

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

var (
	// nameWords splits snake case, camel case and acronyms, and leaves digits out.
	nameWords = regexp.MustCompile(`\p{Lu}{2,}s\b|\p{Lu}?\p{Ll}+|\p{Lu}+`)
	// These match a name's words in lower case, joined by spaces. The last word says what a field
	// is, so token_count is a count, unless that word gives only a form, as in password_hash.
	form = regexp.MustCompile(`(?: (?:hash|hashed|digest|salt|value|string|text|data|binary|plain|plaintext|raw|encrypted|enc|hex|b|base|pem|json|` +
		`sha|md|confirm|confirmation|old|new|current|live|test|prod|production|primary|secondary|v))+$`)
	credentialName = regexp.MustCompile(`(?:pass ?(?:word|wd|phrase|code|wort)|kennwort|secret|token|credential|mnemonic|connection ?string|` +
		`(?:api|private|priv|secret|access|auth|signing|encryption|master|session|client|app|application|shared|license|licence|subscription|` +
		`integration|webhook|stream|admin|hmac|recovery) ?key|(?:recovery|backup) ?code|(?:security|secret) ?answer|seed ?phrase|` +
		`\b(?:pwd|pw|pin|otp|totp|jwt|cvv|cvc|psk|bearer|cred|(?:db|smtp|user|admin|root) pass))s?$`)
	// These are credentials as text, and something else as a record or a number.
	credentialText = regexp.MustCompile(`(?:^pass|^auth|\bauthorization|\bcookies?)$`)
	// harmlessToken is a place in a list, or a unit of text.
	harmlessToken = regexp.MustCompile(`(?:page|paging|pagination|next|prev|previous|forward|backward|continuation|continue|cursor|scroll|skip|` +
		`\bsync|delta|idempotency|\bper|\bmax|\bstop) ?tokens?$`)
	// describing are the fields of a credential's own record that say which it is, and do not give it away.
	describing = regexp.MustCompile(`\b(?:name|username|login|email|title|label|description|symbol|type|kind|status|state|scopes?|permissions?|` +
		`visibility|owner|count|total|at|date|time|created|updated|expires|expires in|expiry|expiration)$`)
)

// acronymEnd is where APIKey has its second word.
var acronymEnd = regexp.MustCompile(`(\p{Lu})(\p{Lu}\p{Ll}{2})`)

func inWords(name string) string {
	return strings.ToLower(strings.Join(nameWords.FindAllString(acronymEnd.ReplaceAllString(name, "$1 $2"), -1), " "))
}

// WithoutCredentials returns a free-form value without the fields whose names say that they are
// credentials, at any depth. spared are the dotted paths of fields that stay all the same.
func WithoutCredentials(value any, spared []string) any {
	s := sieve{spared: spared, names: map[string]fieldName{}}
	kept, _ := s.sift(value, "", false, false)
	return kept
}

type sieve struct {
	spared []string
	// names saves judging the same name in each record of a list.
	names map[string]fieldName
}

type fieldName struct{ credential, credentialAsText, plural, describes, id bool }

func (s sieve) name(written string) fieldName {
	name, judged := s.names[written]
	if !judged {
		words := inWords(written)
		head := form.ReplaceAllString(words, "")
		name = fieldName{
			credential:       (credentialName.MatchString(words) || credentialName.MatchString(head)) && !harmlessToken.MatchString(head),
			credentialAsText: credentialText.MatchString(head), plural: strings.HasSuffix(head, "s"),
			describes: describing.MatchString(words), id: words == "id" || strings.HasSuffix(words, " id"),
		}
		s.names[written] = name
	}
	return name
}

// sift reports false for a value of which nothing may stay. secret says that it lies under a credential's name.
func (s sieve) sift(value any, path string, secret, listed bool) (kept any, stays bool) {
	switch value := value.(type) {
	case nil, bool:
		return value, true
	case []any:
		items := make([]any, 0, len(value))
		for _, item := range value {
			if item, stays := s.sift(item, path, secret, true); stays {
				items = append(items, item)
			}
		}
		return items, len(items) > 0 || len(value) == 0
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, item := range value {
			name := s.name(key)
			// A listed credential's id tells it from the others. A single one's may be the credential.
			hidden := s.holdsCredential(name, item) || secret && !name.describes && (!name.id || !listed) || s.isSetting(value, key)
			if hidden && slices.Contains(s.spared, path+key) {
				fields[key] = item
			} else if item, stays := s.sift(item, path+key+".", hidden, false); stays {
				fields[key] = item
			}
		}
		return fields, !secret || len(fields) > 0
	}
	return value, !secret
}

func (sieve) holdsCredential(name fieldName, value any) bool {
	switch value.(type) {
	case json.Number:
		return name.credential && !name.plural // input_tokens is a count.
	case string:
		return name.credential || name.credentialAsText
	}
	return name.credential
}

// isSetting finds the value in {"name": "DB_PASSWORD", "value": …}.
func (s sieve) isSetting(record map[string]any, key string) bool {
	return strings.EqualFold(key, "value") && slices.ContainsFunc([]string{"name", "key", "Name", "Key"}, func(label string) bool {
		name, ok := record[label].(string)
		return ok && s.holdsCredential(s.name(name), record[key])
	})
}
