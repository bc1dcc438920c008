package config

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/internal/publicnet"
)

// baseURL returns the base_url of an API or a model, without a trailing slash.
func (c *compiler) baseURL(f fields) string {
	address := c.address(f.get("base_url"), "base_url", f.boolean("allow_http", false))
	if address == nil {
		return ""
	}
	if address.RawQuery != "" || address.ForceQuery {
		c.fail(f.get("base_url").position, "base_url cannot have a query; put parameters under a tool's query, and a key under auth")
	}
	// Cleaning also mends the // that comes of a variable with a trailing slash.
	return address.Scheme + "://" + address.Host + strings.TrimSuffix(path.Clean("/"+address.EscapedPath()), "/")
}

// address checks a URL to which credentials will be sent. No message repeats it, as it may hold one.
func (c *compiler) address(n *node, key string, allowHTTP bool) *url.URL {
	if n != nil && n.standIn {
		return standInAddress(n.text)
	}
	if c.scalar(n, key) == nil {
		return nil
	}
	address, err := url.Parse(strings.TrimSpace(n.text))
	switch {
	case err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "":
		c.fail(n.position, "%s must be a whole address that starts with https:// or http://%s", key, variableAdvice(n))
	case address.User != nil:
		c.fail(n.position, "%s cannot hold a user or a password; put them under auth", key)
	case address.Fragment != "":
		c.fail(n.position, "%s cannot have a # part", key)
	case address.Scheme == "http" && !allowHTTP && !publicnet.IsLoopback(address.Hostname()):
		c.fail(n.position, "%s uses plain HTTP beyond this machine; use https, or set allow_http: true", key)
	default:
		c.checkOrigin(n.position, address.String())
		return address
	}
	return nil
}

func variableAdvice(n *node) string {
	switch {
	case n.written != "":
		return "; check the value of " + n.written
	case strings.Contains(n.text, "$"):
		return "; a variable is written ${{ env.NAME }}"
	}
	return ""
}

// standInAddress keeps only the path of an address in which a variable is unset.
func standInAddress(text string) *url.URL {
	if _, rest, found := strings.Cut(text, "://"); found {
		text = rest
	}
	address, _ := url.Parse(unsetOrigin) // The constant is valid.
	if i := strings.IndexByte(text, '/'); i >= 0 {
		address.Path = text[i:]
	}
	return address
}

func (c *compiler) checkOrigin(at position, address string) {
	r, origin := c.options.Restrict, originOf(address)
	if r != nil && !slices.ContainsFunc(r.Origins, func(allowed string) bool { return originOf(allowed) == origin }) {
		c.fail(at, "the origin %s is not among those that this restricted configuration may reach", origin)
	}
}

// originOf returns the scheme and host in lower case, without a default port.
func originOf(address string) string {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil {
		return ""
	}
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), defaultPort)
}
