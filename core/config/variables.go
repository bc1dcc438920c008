package config

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
)

// What stands in for an unset variable. Nothing can listen on port 0.
const (
	unsetOrigin = "http://127.0.0.1:0"
	unsetSecret = "unset-secret"
	unsetText   = "unset"
)

const maxSecretFileBytes = 1 << 20

// ownSecrets are the variables that hold the bot's own credentials.
var ownSecrets = []string{"DATABASE_URL", "BOT_HTTP_TOKEN", "BOT_CREDENTIAL_KEYS",
	"SLACK_BOT_TOKEN", "SLACK_APP_TOKEN", "SLACK_SIGNING_SECRET", "DISCORD_TOKEN"}

// variables records how the environment was used, so that no secret is also read as a setting.
type variables struct {
	secrets  map[string]bool
	settings []variableUse
	// kept are the values of the secrets, each once.
	kept map[string]bool
	// lacking counts the variables and files that were not there.
	lacking int
	// optional is set while a secret is read that a running bot can do without.
	optional bool
}

type variableUse struct {
	at   position
	name string
}

func (c *compiler) checkVariables() {
	for _, use := range c.variables.settings {
		if c.variables.secrets[use.name] || slices.Contains(ownSecrets, use.name) {
			c.fail(use.at, "%s holds a secret, so env cannot read it: it would be shown on cards and in logs", use.name)
		}
	}
}

// variable returns "" for a variable that is unset, and false for one that may not be read.
func (c *compiler) variable(at position, name string) (value string, allowed bool) {
	if r := c.options.Restrict; r != nil && !slices.Contains(r.Variables, name) {
		c.fail(at, "the variable %s is not among those that this restricted configuration may read", name)
		return "", false
	}
	value, _ = c.options.LookupEnv(name)
	return strings.TrimSpace(value), true
}

// missing reports something that a running bot needs and a check can do without.
func (c *compiler) missing(at position, format string, args ...any) {
	if c.variables.lacking++; c.options.Lenient {
		c.warn(at, format, args...)
	} else {
		c.fail(at, format, args...)
	}
}

// withVariables returns a copy of a block of settings with its expressions evaluated.
func (c *compiler) withVariables(n *node) *node {
	out := *n
	out.items, out.pairs = slices.Clone(n.items), slices.Clone(n.pairs)
	for i, item := range n.items {
		out.items[i] = c.withVariables(item)
	}
	for i, p := range n.pairs {
		if !namesSecret(p.key.text) {
			out.pairs[i].value = c.withVariables(p.value)
		}
	}
	if n.is(kindText) && strings.Contains(n.text, "${{") {
		c.evaluateSetting(&out)
	}
	return &out
}

// namesSecret reports whether a key names a secret's variable, or wrongly holds the secret.
func namesSecret(key string) bool {
	return strings.HasSuffix(key, "_env") || slices.Contains([]string{"env", "token", "password", "secret", "client_secret", "api_key"}, key)
}

func (c *compiler) evaluateSetting(n *node) {
	template := c.template(n, scope{roots: expr.RootEnv})
	if template == nil {
		n.kind = kindBroken
		return
	}
	env, unset := &expr.Env{Vars: map[string]string{}}, []variableUse(nil)
	for _, name := range template.Vars() {
		use := variableUse{n.within(strings.Index(n.text, "env."+name)), name}
		c.variables.settings = append(c.variables.settings, use)
		switch value, allowed := c.variable(use.at, name); {
		case !allowed:
			n.kind = kindBroken
		case value == "":
			unset = append(unset, use)
		default:
			env.Vars[name] = value
		}
	}
	if n.is(kindBroken) {
		return
	}
	// An expression with ?? has a value even when its variable has none.
	value, _, err := template.Value(env)
	if (err != nil || value == nil) && len(unset) > 0 {
		for _, use := range unset {
			c.missing(use.at, "the variable %s is not set", use.name)
			env.Vars[use.name] = unsetText
		}
		value, _, _ = template.Value(env) // Without a value, the stand-in is empty.
		n.standIn = true
	} else if err != nil {
		c.fail(n.position, "%v", err)
		n.kind = kindBroken
	}
	n.written, n.text = n.text, jsonvalue.Text(value)
}

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (f fields) hasSecret(stem string) bool { return f.has(stem+"_env") || f.has(stem+"_file") }

// secret reads STEM_env or STEM_file, and returns "" if there is neither.
func (c *compiler) secret(f fields, stem string) string {
	return c.secretOf(f, stem+"_env", stem+"_file")
}

func (c *compiler) secretOf(f fields, variable, file string) string {
	switch {
	case f.has(variable):
		f.forbid("cannot be used together with "+variable, file)
		return c.keep(c.namedVariable(f, variable))
	case f.has(file):
		content, ok := c.file(f, file)
		if !ok {
			return unsetSecret
		}
		return c.keep(c.checkSecret(f.get(file).position, strings.TrimSpace(strings.TrimPrefix(content, "\uFEFF"))))
	}
	return ""
}

func (c *compiler) requiredSecret(f fields, stem string) string {
	if !f.hasSecret(stem) {
		f.lacks(stem + "_env or " + stem + "_file")
	}
	return c.secret(f, stem)
}

// namedVariable reads the variable whose name a key holds.
func (c *compiler) namedVariable(f fields, key string) string {
	n := f.scalar(key)
	if n == nil {
		return unsetSecret
	}
	if !variableName.MatchString(n.text) {
		// The value is not repeated, because it may be the secret itself.
		c.fail(n.position, "%s takes the bare name of a variable, such as SHOP_TOKEN: not the secret, and not $NAME or ${{ env.NAME }}", key)
		return unsetSecret
	}
	return c.secretVariable(n.position, n.text)
}

func (c *compiler) secretVariable(at position, name string) string {
	c.variables.secrets[name] = true
	value, allowed := c.variable(at, name)
	if value != "" {
		return c.checkSecret(at, value)
	}
	if allowed && !c.variables.optional {
		c.missing(at, "the variable %s is not set", name)
	}
	return unsetSecret
}

func (c *compiler) checkSecret(at position, secret string) string {
	if strings.ContainsFunc(secret, unicode.IsControl) {
		c.fail(at, "this secret has a line break or another control character in it")
	}
	return secret
}

// keep notes a secret for redaction.
func (c *compiler) keep(secret string) string {
	if !c.variables.kept[secret] {
		c.out.Secrets, c.variables.kept[secret] = append(c.out.Secrets, secret), true
	}
	return secret
}

// file reads the file that a key names.
func (c *compiler) file(f fields, key string) (content string, ok bool) {
	if c.options.Restrict != nil {
		f.forbid("is not allowed in a restricted configuration", key)
		return "", false
	}
	n := f.scalar(key)
	if n == nil || n.standIn { // An unset variable has been reported.
		return "", false
	}
	data, err := readAtMost(beside(n), maxSecretFileBytes)
	switch c.spend(n, perFile+perFileByte.times(len(data))); {
	case err != nil:
		c.missing(n.position, "cannot read %s: %v", n.shown(), reason(err))
	case len(data) > maxSecretFileBytes:
		c.fail(n.position, "%s is larger than %d MB", n.shown(), maxSecretFileBytes>>20)
	case strings.TrimSpace(string(data)) == "":
		c.missing(n.position, "%s is empty", n.shown())
	default:
		return string(data), true
	}
	return "", false
}
