package config

import (
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io/fs"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/internal/catalog"
)

func oneTool(name string) string {
	return "tools:\n  " + name + ": {request: {api: shop, method: GET, path: /}}\n"
}

const shopAPI = "version: 1\napis: {shop: {base_url: https://shop.example.com}}\n"

func TestInclude(t *testing.T) {
	t.Parallel()
	folder := writeFiles(t,
		"bot.yaml", shopAPI+"include: [tools/*.yaml, tools/a.yaml, none/*.yaml]\n"+oneTool("main"),
		"tools/a.yaml", "include: [../bot.yaml, deep/c.yaml]\n"+oneTool("a"),
		"tools/b.yaml", oneTool("b"),
		"tools/empty.yaml", "",
		"tools/.b.yaml", "{{{",
		"tools/deep/c.yaml", oneTool("c"))
	c, err := Load(filepath.Join(folder, "bot.yaml"), testOptions)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, tool := range c.compiled().Tools {
		names = append(names, tool.Name)
	}
	same(t, "tools", names, []string{"main", "a", "c", "b"})
	same(t, "warnings", c.Warnings(), []Problem{{filepath.Join(folder, "bot.yaml"), 3, 39, `no file matches "none/*.yaml"`}})
}

func TestMistakesAcrossFiles(t *testing.T) {
	t.Parallel()
	half := "#" + strings.Repeat("x", maxBytes/2)
	for name, c := range map[string]struct{ main, other, want string }{
		"duplicate tool":    {oneTool("t"), oneTool("t"), "other.yaml:2:3: tools.t is already declared at "},
		"duplicate section": {"limits: {}", "limits: {}", "other.yaml:1:1: limits is already set at "},
		"no cascade":        {"allow: {roles: [r]}", "roles:\n\tr: []", "other.yaml:2:1: this line is indented with a tab"},
		"total size":        {half, half, "other.yaml:1:1: the configuration is larger than 16 MB"},
	} {
		folder := writeFiles(t, "bot.yaml", shopAPI+"include: other.yaml\n"+c.main, "other.yaml", c.other)
		_, err := Load(filepath.Join(folder, "bot.yaml"), testOptions)
		if got := problemsOf(t, err); len(got) != 1 || !strings.HasPrefix(got[0].String(), filepath.Join(folder, c.want)) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestLoadOfAMissingFile(t *testing.T) {
	t.Parallel()
	if _, err := Load(filepath.Join(t.TempDir(), "bot.yaml"), testOptions); !errors.Is(err, fs.ErrNotExist) {
		t.Error(err)
	}
}

func TestCredentials(t *testing.T) {
	t.Parallel()
	server := httptest.NewTLSServer(nil)
	server.Close()
	folder := writeFiles(t, "secret", "\uFEFFfrom-a-file\r\n",
		"ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	for written, want := range map[string]catalog.Auth{
		"{type: none}": {Type: "none"},
		"{type: bearer, scheme: token, token_file: secret}": {Type: "bearer", Name: "Authorization", Scheme: "token", Secret: "from-a-file"},
		"{type: query, name: key, token_env: TOKEN}":        {Type: "query", Name: "key", Secret: "s3cret-token"},
		"{type: user}":              {Type: "user", Name: "Authorization", Scheme: "Bearer"},
		"{type: user, name: X-Key}": {Type: "user", Name: "X-Key"},
		"{type: basic, username: 007, password_file: secret}": {Type: "basic", Name: "Authorization", Scheme: "Basic", Username: "007", Secret: "from-a-file"},
		"{type: basic, username_env: TOKEN}":                  {Type: "basic", Name: "Authorization", Scheme: "Basic", Username: "s3cret-token"},
		"{type: oauth2, token_url: 'https://id.example.com/t?p=1', client_id: 12, client_secret_env: TOKEN, scopes: [a, b]}": {
			Type: "oauth2", Name: "Authorization", Scheme: "Bearer", Secret: "s3cret-token",
			TokenURL: "https://id.example.com/t?p=1", ClientID: "12", Scopes: []string{"a", "b"},
		},
	} {
		c, err := Parse(filepath.Join(folder, "bot.yaml"), []byte("version: 1\napis: {a: {base_url: https://x, ca_file: ca.pem, auth: "+written+"}}"), testOptions)
		if err != nil {
			t.Fatal(err)
		}
		api := c.compiled().APIs["a"]
		same(t, written, api.Auth, want)
		if secrets := c.compiled().Secrets; want.Secret+want.Username != "" && secrets[0] != "from-a-file" && secrets[0] != "s3cret-token" {
			t.Errorf("%s: the secrets to redact are %q", written, secrets)
		}
		if _, err := server.Certificate().Verify(x509.VerifyOptions{Roots: api.RootCAs}); err != nil {
			t.Error(err)
		}
	}
}

func TestVariables(t *testing.T) {
	t.Parallel()
	api := mustParse(t, `version: 1
apis:
  a:
    base_url: ${{ env.URL }}/v1
    timeout: ${{ env.EMPTY ?? "7s" }}
    retry:
      attempts: ${{ env.TRIES }}
`, Options{LookupEnv: environment("URL", "https://x/ ", "EMPTY", "", "TRIES", "2")}).APIs["a"]
	same(t, "settings", []any{api.BaseURL, api.Timeout.String(), api.Retry.Attempts}, []any{"https://x/v1", "7s", 2})
}

func TestMessagesHoldNoValueOfAVariable(t *testing.T) {
	t.Parallel()
	_, err := Parse("bot.yaml", []byte(`version: 1
apis: {a: {base_url: "${{ env.A }}", timeout: "${{ env.A }}", auth: {type: bearer, token_env: sk-hunter2}}}
`), Options{LookupEnv: environment("A", "https://me:hunter2@x")})
	if len(problemsOf(t, err)) != 3 || strings.Contains(err.Error(), "hunter2") {
		t.Error(err)
	}
}

func TestLenientStandsInForWhatIsUnset(t *testing.T) {
	t.Parallel()
	text := `version: 1
models: {routing: {provider: anthropic, model: m}}
apis:
  a: {base_url: "${{ env.EMPTY }}/v1", timeout: "${{ env.WAIT }}", auth: {type: bearer, token_file: no-such-file}}
  b: {base_url: "https://${{ env.TEAM }}.example.com/v2"}
`
	c := mustParse(t, text, Options{Lenient: true, LookupEnv: environment("EMPTY", "")})
	same(t, "stand-ins", []string{c.APIs["a"].BaseURL, c.APIs["b"].BaseURL, c.RoutingModel.BaseURL, c.APIs["a"].Auth.Secret, c.APIs["a"].Timeout.String()},
		[]string{"http://127.0.0.1:0/v1", "http://127.0.0.1:0/v2", "http://127.0.0.1:0", "unset-secret", "10s"})
	_, err := Parse("bot.yaml", []byte(text), Options{LookupEnv: environment("EMPTY", "")})
	same(t, "warnings, and errors when not lenient", []int{len(c.Warnings), len(problemsOf(t, err))}, []int{5, 5})
}

func restricted() Options {
	return Options{LookupEnv: testOptions.LookupEnv, Lenient: true,
		Restrict: &Restrictions{Origins: []string{"https://SHOP.example.com:443/"}, Variables: []string{"TOKEN"}}}
}

func TestRestricted(t *testing.T) {
	t.Parallel()
	same(t, "PublicOnly", []bool{mustParse(t, shopAPI, restricted()).PublicOnly, mustParse(t, shopAPI, testOptions).PublicOnly}, []bool{true, false})
	wantProblems(t, `version: 1
models: {routing: {provider: ‸ollama, model: m}}
apis:
  a: {base_url: ‸https://shop.example.com.example.org, ‸ca_file: ca.pem}
  b: {base_url: "${{ ‸env.URL }}", auth: {type: bearer, token_env: ‸OTHER}}
  c: {base_url: https://shop.example.com/v1, auth: {type: oauth2, token_url: ‸"https://shop.example.com:8443", client_id: i, ‸client_secret_file: s}}
`, restricted(), "origin", "origin", "not allowed", "variable URL", "variable OTHER", "origin", "not allowed")
}

func TestRestrictedBoundsExpressions(t *testing.T) {
	t.Parallel()
	text := shopAPI + "tools:\n  t: {request: {api: shop, method: POST, path: /, body: '${{ [" + strings.Repeat("1234567,", 300) + "1] }}'}}"
	mustParse(t, text, testOptions)
	if _, err := Parse("bot.yaml", []byte(text), restricted()); err == nil {
		t.Error("a long expression compiled")
	}
}

func TestRestrictedIncludesStayInTheFolder(t *testing.T) {
	t.Parallel()
	folder := writeFiles(t, "outside.yaml", oneTool("outside"), "own/inside.yaml", oneTool("inside"))
	if err := os.Symlink("../outside.yaml", filepath.Join(folder, "own/link.yaml")); err != nil {
		t.Fatal(err)
	}
	for pattern, allowed := range map[string]bool{
		"inside.yaml": true, "../outside.yaml": false, "../*.yaml": false, "link.yaml": false, filepath.Join(folder, "outside.yaml"): false,
	} {
		_, err := Parse(filepath.Join(folder, "own/bot.yaml"), []byte(shopAPI+"include: '"+pattern+"'"), restricted())
		if (err == nil) != allowed || err != nil && !strings.Contains(err.Error(), "restricted") {
			t.Errorf("%s: %v", pattern, err)
		}
	}
}
