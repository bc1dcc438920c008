package request

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
)

// encodeEntries writes a query or a form, in the written order.
func encodeEntries(entries []catalog.Entry, env *expr.Env) (string, error) {
	var pairs []string
	for _, entry := range entries {
		value, present, err := entry.Value.Value(env)
		if err != nil {
			return "", err
		}
		if present {
			pairs = appendPairs(pairs, entry.Name, value)
		}
	}
	return keepMask(strings.Join(pairs, "&"), env), nil
}

func appendPairs(pairs []string, key string, value any) []string {
	switch value := value.(type) {
	case nil:
	case []any:
		for i, item := range value {
			switch item.(type) {
			case []any, map[string]any:
				// Without an index, nothing would say which fields belong together.
				pairs = appendPairs(pairs, key+"["+strconv.Itoa(i)+"]", item)
			default:
				pairs = appendPairs(pairs, key, item)
			}
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			pairs = appendPairs(pairs, key+"["+name+"]", value[name])
		}
	default:
		pairs = append(pairs, pair(key, jsonvalue.Text(value)))
	}
	return pairs
}

func pair(key, value string) string { return escape(key) + "=" + escape(value) }

// escape writes a space as %20, which every server reads, where some take + literally.
func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

var escapedMask = escape(expr.Mask)

func keepMask(escaped string, env *expr.Env) string {
	if !env.Hides() {
		return escaped
	}
	return strings.ReplaceAll(escaped, escapedMask, expr.Mask)
}

var escapeOrUnfit = regexp.MustCompile(`%[0-9A-Fa-f]{2}|[^A-Za-z0-9/\-._~!$&'()*+,;=:@\[\]]`)

// escapeLiterals escapes what a configuration left raw. Given one such
// character, net/url would encode the whole path anew and turn %2F into a slash.
func escapeLiterals(path string) string {
	return escapeOrUnfit.ReplaceAllStringFunc(path, func(match string) string {
		if match[0] == '%' && len(match) > 1 {
			return match
		}
		return escape(match)
	})
}

func splitOrigin(address string) (origin, path string) {
	scheme, rest, _ := strings.Cut(address, "://")
	host, _, _ := strings.Cut(rest, "/")
	return scheme + "://" + host, rest[len(host):]
}

func withQuery(address, query string) string {
	if query == "" {
		return address
	}
	return address + "?" + query
}

// setParam gives a key one value, and leaves the other pairs byte for byte.
func setParam(query, key, value string) string {
	var pairs []string
	for existing := range strings.SplitSeq(query, "&") {
		name, _, _ := strings.Cut(existing, "=")
		if name, _ = url.QueryUnescape(name); name != key && existing != "" {
			pairs = append(pairs, existing)
		}
	}
	return strings.Join(append(pairs, pair(key, value)), "&")
}

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// checkOrigin stands between every address and the API's credential.
func checkOrigin(target *url.URL, api *catalog.API) error {
	base, err := url.Parse(api.BaseURL)
	if err != nil {
		return err
	}
	port := func(u *url.URL) string { return cmp.Or(u.Port(), defaultPorts[u.Scheme]) }
	if target.User != nil || target.Scheme != base.Scheme ||
		!strings.EqualFold(target.Hostname(), base.Hostname()) || port(target) != port(base) {
		return fmt.Errorf("%s://%s is not the origin of API %s", target.Scheme, target.Host, api.Name)
	}
	return nil
}
