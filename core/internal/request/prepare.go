package request

import (
	"cmp"
	"crypto/sha256"
	"maps"
	"mime"
	"strings"
	"unicode"

	"github.com/google/uuid"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
)

const (
	maxBody   = 1 << 20
	maxURL    = 8 << 10
	maxHeader = 8 << 10

	contentType = "Content-Type"
)

// Prepared is a request with everything but its credential. It is a stored format.
type Prepared struct {
	Method string `json:"method"`
	URL    string `json:"url"`
	// Headers include Content-Type and the idempotency key, which comes from the Env's Seed.
	Headers map[string]string `json:"headers,omitempty"`
	Body    string            `json:"body,omitempty"`
}

// Equal reports whether two requests would put the same bytes on the wire.
func (p Prepared) Equal(other Prepared) bool {
	return p.Method == other.Method && p.URL == other.URL && maps.Equal(p.Headers, other.Headers) && p.Body == other.Body
}

// Prepare maps values to a request. The same inputs give the same bytes. A value
// that does not fit is an *expr.Error. With a hiding Env, it gives the request to show.
func Prepare(tool *catalog.Tool, env *expr.Env) (Prepared, error) {
	mapping := &tool.Request
	p := Prepared{Method: mapping.Method}
	var err error
	if p.URL, err = address(mapping, env); err != nil {
		return Prepared{}, err
	}
	if err = p.mapHeaders(mapping.Headers, env); err != nil {
		return Prepared{}, err
	}
	if mapping.IdempotencyHeader != "" {
		p.defaultHeader(mapping.IdempotencyHeader, idempotencyKey(tool, env))
	}
	if err = p.mapBody(mapping, env); err != nil {
		return Prepared{}, err
	}
	for name, value := range mapping.API.Headers {
		p.defaultHeader(name, strings.Trim(value, " "))
	}
	if err = p.checkSize(); err != nil {
		return Prepared{}, err
	}
	return p, nil
}

func (p Prepared) checkSize() error {
	switch {
	case len(p.URL) > maxURL:
		return &expr.Error{Message: messages.AddressTooLong}
	case len(p.Body) > maxBody:
		return &expr.Error{Message: messages.BodyTooLarge}
	}
	return nil
}

// idempotencyKey is shaped as version 4, the only one that some APIs take.
func idempotencyKey(tool *catalog.Tool, env *expr.Env) string {
	return uuid.NewHash(sha256.New(), uuid.NameSpaceURL, []byte("idempotency\x00"+tool.Name+"\x00"+env.Seed), 4).String()
}

func address(mapping *catalog.Request, env *expr.Env) (string, error) {
	path, err := mapping.Path.Path(env)
	if err != nil {
		return "", err
	}
	query, err := encodeEntries(mapping.Query, env)
	if err != nil {
		return "", err
	}
	origin, basePath := splitOrigin(mapping.API.BaseURL)
	return withQuery(origin+keepMask(escapeLiterals(basePath+path), env), query), nil
}

func (p *Prepared) mapHeaders(entries []catalog.Entry, env *expr.Env) error {
	for _, entry := range entries {
		value, present, err := entry.Value.Value(env)
		if err != nil {
			return err
		}
		if !present || value == nil {
			continue
		}
		text := headerText(value)
		if fault := headerFault(text); fault != nil {
			return headerError(entry, env, fault)
		}
		// The transport would trim it, and the card must show what is sent.
		p.defaultHeader(entry.Name, strings.Trim(text, " "))
	}
	return nil
}

func headerText(value any) string {
	list, ok := value.([]any)
	if !ok {
		return jsonvalue.Text(value)
	}
	texts := make([]string, len(list))
	for i, item := range list {
		texts[i] = jsonvalue.Text(item)
	}
	return strings.Join(texts, ",")
}

// headerFault is nil for text that can be a header.
func headerFault(text string) func(subject messages.Message) messages.Message {
	switch {
	case strings.ContainsFunc(text, unicode.IsControl):
		return messages.HeaderNotOneLine
	case len(text) > maxHeader:
		return messages.HeaderTooLong
	}
	return nil
}

func headerError(entry catalog.Entry, env *expr.Env, fault func(messages.Message) messages.Message) error {
	for _, arg := range entry.Value.Args() {
		if headerFault(headerText(env.Args[arg])) != nil {
			return &expr.Error{Arg: arg, Message: fault(messages.ArgumentOf(arg))}
		}
	}
	return &expr.Error{Message: fault(messages.HeaderNamed(entry.Name))}
}

func (p *Prepared) mapBody(mapping *catalog.Request, env *expr.Env) (err error) {
	if len(mapping.Form) > 0 {
		p.defaultHeader(contentType, "application/x-www-form-urlencoded")
		p.Body, err = encodeEntries(mapping.Form, env)
		return err
	}
	if mapping.Body == nil {
		return nil
	}
	data, present, err := mapping.Body.JSON(env)
	if err != nil || !present {
		return err
	}
	p.Body = string(data)
	usual, _ := findHeader(mapping.API.Headers, contentType)
	p.defaultHeader(contentType, cmp.Or(mapping.ContentType, usual, "application/json"))
	// Plain text has no syntax that a value could break out of, so it goes unquoted.
	var text string
	if declared, _ := findHeader(p.Headers, contentType); isPlainText(declared) && jsonvalue.Unmarshal(data, &text) == nil {
		p.Body = text
	}
	return nil
}

func isPlainText(header string) bool {
	mediaType, _, _ := mime.ParseMediaType(header)
	return mediaType == "text/plain"
}

func findHeader(headers map[string]string, name string) (string, bool) {
	for declared, value := range headers {
		if strings.EqualFold(declared, name) {
			return value, true
		}
	}
	return "", false
}

func (p *Prepared) defaultHeader(name, value string) {
	if _, declared := findHeader(p.Headers, name); declared {
		return
	}
	if p.Headers == nil {
		p.Headers = map[string]string{}
	}
	p.Headers[name] = value
}
