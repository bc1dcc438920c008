package config

import (
	"strings"
	"testing"
)

func TestProblemsOfAnAPIsCredentials(t *testing.T) {
	t.Parallel()
	const client = "token_url: 'http://127.0.0.1:1', client_id: bot, client_secret_env: TOKEN"
	for keys, message := range map[string]string{
		"‸auth: {type: oauth2_user, " + client + "}":                                           "needs authorize_url",
		"auth: {type: oauth2, ‸authorize_url: 'http://127.0.0.1:1', " + client + "}":           "does not go with",
		"auth: {type: oauth2_user, authorize_url: ‸'http://in.example', " + client + "}":       "plain HTTP",
		"auth: {type: oauth2, params: {‸redirect_uri: x}, " + client + "}":                     "sends by itself",
		"auth: {type: oauth2, params: {‸password: x}, " + client + "}":                         "not kept secret",
		"auth: {type: header, name: X-Key, token_env: TOKEN}, headers: {‸x-key: {env: OTHER}}": "already set by auth",
	} {
		wantProblems(t, "version: 1\napis:\n  a: {base_url: 'http://127.0.0.1:1', "+keys+"}\ntools:\n  t: {request: {api: a, method: GET, path: /}}", testOptions, message)
	}
}

const twoKeys = `version: 1
apis:
  a: {base_url: 'http://127.0.0.1:1', headers: {X-App: {env: TOKEN}, X-Version: 1}}
tools:
  t: {request: {api: a, method: PATCH, path: /, body: {}, timeout: 1s}}`

func TestProblemsOfARequestsHeadersAndType(t *testing.T) {
	t.Parallel()
	for keys, message := range map[string]string{
		"headers: {‸x-app: mine}":                                  "set only by the API's headers",
		"body: {}, content_type: ‸json":                            "must be a media type",
		"body: {}, content_type: ‸'text/plain; charset=latin1'":    "sent in UTF-8",
		"form: {a: b}, ‸content_type: a/b":                         "does not have",
		"body: {}, ‸content_type: a/b, headers: {content-type: c}": "together with a Content-Type",
	} {
		wantProblems(t, strings.Replace(twoKeys, "body: {}", keys, 1), testOptions, message)
	}
}

func TestFingerprintOfAnAPIsHeadersAndAContentType(t *testing.T) {
	t.Parallel()
	before := mustParse(t, twoKeys, testOptions).Tools[0].Fingerprint
	for edit, changes := range map[[2]string]bool{
		{"X-Version: 1", "X-Version: 2"}: true, {"X-App", "X-Tenant"}: true, {"body: {}", "body: {}, content_type: a/b"}: true,
		{"TOKEN", "OTHER"}: false, {"1s", "2s"}: false, {"X-Version", "x-version"}: false,
	} {
		if after := mustParse(t, strings.Replace(twoKeys, edit[0], edit[1], 1), testOptions).Tools[0].Fingerprint; (after != before) != changes {
			t.Errorf("%q: changed = %v", edit, !changes)
		}
	}
}

func TestAClientCertificateNeedsItsKey(t *testing.T) {
	t.Parallel()
	junk := writeFiles(t, "junk.pem", "junk") + "/junk.pem"
	wantProblems(t, strings.NewReplacer("  a: {", "  ‸a: {client_key_file: x, ").Replace(twoKeys), testOptions, "both client_cert_file and client_key_file")
	wantProblems(t, strings.Replace(twoKeys, "  a: {", "  a: {client_key_file: '"+junk+"', client_cert_file: ‸'"+junk+"', ", 1), testOptions, "its unencrypted key")
}
