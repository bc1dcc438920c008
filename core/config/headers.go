package config

import (
	"slices"
	"strings"
	"unicode"
)

// fixedHeaders reads the headers that go with every request to an API or a model.
func (c *compiler) fixedHeaders(f fields) (public, secret map[string]string) {
	public, secret = map[string]string{}, map[string]string{}
	seen := map[string]bool{}
	for _, p := range f.mapping("headers") {
		name, lower := p.key.text, strings.ToLower(p.key.text)
		switch {
		case !c.checkHeaderName(p.key):
		case seen[lower]:
			c.fail(p.key.position, "the header %s is set twice", name)
		case p.value.is(kindMapping):
			secret[name] = c.headerSecret(c.declared(p, headerSecretSection))
		case slices.Contains(credentialHeaders, lower):
			c.fail(p.key.position, "the header %s carries a credential, which is never written here: use {env: NAME} or {file: PATH}", name)
		default:
			public[name] = c.headerText(p)
		}
		seen[lower] = true
	}
	return public, secret
}

func (c *compiler) headerSecret(f fields) string {
	if !f.has("env") && !f.has("file") {
		f.lacks("env or file")
	}
	secret := c.secretOf(f, "env", "file")
	// An API that repeats "Token abc" leaves out the scheme.
	if words := strings.Fields(secret); len(words) == 2 && secret != unsetSecret {
		c.keep(words[1])
	}
	return secret
}

func (c *compiler) headerText(p pair) string {
	n := c.scalar(p.value, "a header")
	switch {
	case n == nil:
		return ""
	case strings.ContainsFunc(n.text, unicode.IsControl):
		c.fail(n.position, "a header cannot hold a line break")
	case slices.Contains(likelyCredentials, strings.ToLower(p.key.text)):
		c.warn(n.position, "the header %s looks like a credential, but a text is not kept secret: use {env: NAME} or {file: PATH}", p.key.text)
	}
	return n.text
}

// lowered gives the names of headers in lower case, in order.
func lowered(headers map[string]string) []string {
	var names []string
	for name := range headers {
		names = append(names, strings.ToLower(name))
	}
	return set(names)
}
