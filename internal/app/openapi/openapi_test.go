package openapi_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/app/openapi"
)

var local = openapi.Options{BaseURL: "http://127.0.0.1:1"}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func importFile(t *testing.T, path string, options openapi.Options) openapi.Result {
	t.Helper()
	return importText(t, path, read(t, path), options)
}

// importText also checks the output as `bot check` does.
func importText(t *testing.T, name, document string, options openapi.Options) openapi.Result {
	t.Helper()
	result, err := openapi.Import(name, strings.NewReader(document), options)
	if err != nil {
		t.Fatalf("%v\n%s", err, result.Report())
	}
	compiled, err := config.Parse("bot.yaml", result.YAML, config.Options{Lenient: true, LookupEnv: func(string) (string, bool) { return "", false }})
	if err != nil {
		t.Fatal(err)
	}
	if compiled.Len() != result.Tools {
		t.Errorf("%d tools are written, and %d reported", compiled.Len(), result.Tools)
	}
	return result
}

func wantAll(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("no %q in:\n%s", part, got)
		}
	}
}

const head, onePath = "openapi: 3.0.0\ninfo: {title: Shop}\n", "paths: {/a: {get: {}}}\n"

func TestNothingIsDroppedInSilence(t *testing.T) {
	t.Parallel()
	wantAll(t, importFile(t, odd, openapi.Options{}).Report(),
		"note: GET /search (searchURLs): dropped the header parameter Authorization: a credential",
		"dropped the header parameter x-odd-key: a credential",
		"dropped the cookie parameter theme",
		"dropped the pattern of body_name: Go cannot compile ^(?!admin).*$",
		"parent is recursive",
		"(either): its body has several shapes",
		"left out: TRACE /things/{thing-id}: the method TRACE cannot be sent",
		"left out: POST /upload: it is a file upload",
		"left out: POST /xml: its body is application/xml",
		"left out: GET /cookie: it requires the cookie parameter sid",
		"left out: GET /dangling: the reference #/components/parameters/Gone names nothing",
		"left out: GET /loop: the reference #/components/parameters/Loop leads back to itself",
		"left out: GET /up/../down: its tool would not be valid: path cannot have a . or .. segment",
		"left out: GET /nothing: it is not described",
		"Imported 10 of 18 operations.")
	wantAll(t, importFile(t, split, local).Report(), "left out: /lost: the file of the reference paths/lost.yaml cannot be read")
}

func TestTheOutputIsWrittenForAPerson(t *testing.T) {
	t.Parallel()
	wantAll(t, string(importFile(t, odd, openapi.Options{}).YAML),
		"# Imported from The Odd API version: 2 1.0\n",
		"# - ODD_TOKEN: the API's token\n",
		"base_url: https://eu.odd.example/v1\n",
		`title: 'Search: "all" #things'`,
		`ids: '${{ args.ids == nil ? nil : join(args.ids, ",") }}'`,
		"price: {type: number, exclusiveMinimum: 0}\n",
		`(The API''s default: "open")`,
		"    # sensitive: [password]\n",
		"idempotency_header: Idempotency-Key\n",
		"effect: destructive\n",
		"format: text\n")
	wantAll(t, string(importFile(t, split, local).YAML), "1 = cat, 2 = dog", "enum: [1, 2, null]")
	wantAll(t, string(importFile(t, swagger, local).YAML), "error: ${{ body.message }}")
}

func TestAFileAsPeopleSaveItGivesTheSameResult(t *testing.T) {
	t.Parallel()
	for _, path := range []string{odd, swagger} {
		clean := importFile(t, path, local)
		saved := importText(t, path, "\uFEFF"+strings.ReplaceAll(read(t, path), "\n", "\r\n"), local)
		if !bytes.Equal(clean.YAML, saved.YAML) || clean.Report() != saved.Report() {
			t.Errorf("%s differs with a BOM and CRLF:\n%s", path, saved.YAML)
		}
	}
}

func TestARemoteReferenceIsNamedAndNotFetched(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the reference was fetched") }))
	defer server.Close()
	ref := server.URL + "/pet.yaml#/Pet"
	document := head + "paths:\n  /a:\n    post: {requestBody: {content: {application/json: {schema: {$ref: '" + ref + "'}}}}}\n"
	result, err := openapi.Import("api.yaml", strings.NewReader(document), local)
	if err == nil {
		t.Error("an import of nothing succeeded")
	}
	wantAll(t, result.Report(), "left out: POST /a: the reference "+ref+" is remote")
	wantAll(t, importText(t, "api.yaml", document+"    get: {}\n", local).Report(), ref, "Imported 1 of 2")
}

func TestBaseURL(t *testing.T) {
	t.Parallel()
	for _, c := range [][3]string{
		{"https://a.example/v1/", "", "https://a.example/v1\n"},
		{"https://a.example/v1", "https://b.example", "https://b.example/v1\n"},
		{"https://{tenant}.example/v1", "https://b.example/", "https://b.example/v1\n"},
		{"{root}/v1", "https://b.example", "https://b.example/v1\n"},
		{"/v1", "https://b.example/proxy", "https://b.example/proxy\n"},
		{"/v1", "http://localhost:3000", "http://localhost:3000/v1\n\ntools"},
		{"/", "http://b.example", "http://b.example\n    allow_http: true"},
	} {
		result := importText(t, "api.yaml", head+onePath+"servers: [{url: '"+c[0]+"'}]", openapi.Options{BaseURL: c[1]})
		wantAll(t, string(result.YAML), "base_url: "+c[2])
		if warned := strings.Contains(result.Report(), "plain HTTP"); warned != strings.Contains(c[2], "allow_http") {
			t.Errorf("%v: %s", c, result.Report())
		}
	}
}

func TestSecuritySchemes(t *testing.T) {
	t.Parallel()
	for scheme, want := range map[string]string{
		"{type: http, scheme: Bearer}":                  "type: bearer token_env: SHOP_TOKEN",
		"{type: http, scheme: basic}":                   "type: basic username_env: SHOP_USERNAME password_env: SHOP_PASSWORD",
		"{type: apiKey, in: query, name: key}":          "type: query name: key token_env: SHOP_TOKEN",
		"{type: openIdConnect}":                         "type: bearer token_env: SHOP_TOKEN",
		"{type: mutualTLS}":                             "client_cert_file: ${{ env.SHOP_CLIENT_CERT }} client_key_file: ${{ env.SHOP_CLIENT_KEY }}",
		"{type: http, scheme: digest}":                  "No credential is sent",
		"{type: apiKey, in: query, name: '${{env.X}}'}": `name: ${{ "${{" }}env.X}}`,

		"{type: apiKey, in: header, name: Authorization}":                                "name: Authorization token_env",
		"{type: apiKey, in: header, name: Authorization, description: 'Use `Key <id>`'}": "scheme: Key",
		"{type: oauth2, flows: {implicit: {authorizationUrl: /in}}}":                     "type: bearer",
		"{type: oauth2, flow: accessCode, authorizationUrl: /in, tokenUrl: /token}":      "type: oauth2_user",
		"{type: oauth2, flows: {authorizationCode: {authorizationUrl: /in, tokenUrl: /token}}}": "type: oauth2_user authorize_url: http://127.0.0.1:1/in " +
			"token_url: http://127.0.0.1:1/token client_id: ${{ env.SHOP_CLIENT_ID }} client_secret_env: SHOP_CLIENT_SECRET scopes: [read]",
		"{type: oauth2, flows: {clientCredentials: {tokenUrl: /token}}}": "token_url: http://127.0.0.1:1/token " +
			"client_id: ${{ env.SHOP_CLIENT_ID }} client_secret_env: SHOP_CLIENT_SECRET scopes: [read]",
	} {
		result := importText(t, "api.yaml", head+onePath+"security: [{s: [read]}]\ncomponents: {securitySchemes: {s: "+scheme+"}}", local)
		wantAll(t, strings.Join(strings.Fields(string(result.YAML)), " "), want)
	}
	chosen := importFile(t, swagger, openapi.Options{BaseURL: local.BaseURL, Security: "query", Name: "discord"})
	wantAll(t, string(chosen.YAML), "type: query", "token_env: DISCORD_API_TOKEN")
}

func TestPaginationOnlyWhereItIsEvident(t *testing.T) {
	t.Parallel()
	for _, c := range [][3]string{
		{"{name: page, in: query, schema: {type: integer}}", "{Link: {}}", "type: link"},
		{"{name: page, in: query, schema: {type: integer, default: 0}}", "{}", "start: 0"},
		{"{name: offset, in: query, schema: {type: integer}}", "{}", "type: offset"},
		{"{name: page, in: query, schema: {type: integer}}", "{}", "one page is read"},
		{"{name: after, in: query}", "{}", "one page is read"},
	} {
		result := importText(t, "api.yaml", head+"paths: {/a: {get: {parameters: ["+c[0]+"], responses: {200: {headers: "+c[1]+
			", content: {application/json: {schema: {type: array}}}}}}}}", local)
		wantAll(t, string(result.YAML)+result.Report(), c[2])
	}
}

func TestSelection(t *testing.T) {
	t.Parallel()
	for want, options := range map[int]openapi.Options{
		1: {Operations: []string{"createIssue", "create_issue"}},
		2: {Tags: []string{"Issue"}},
		3: {Paths: []string{"/repos/*/issues"}},
		5: {Paths: []string{"/repos/"}, Operations: []string{"login"}},
	} {
		options.BaseURL = local.BaseURL
		if got := importFile(t, swagger, options).Tools; got != want {
			t.Errorf("%+v selects %d, want %d", options, got, want)
		}
	}
}

func TestWhatCannotBeImportedGetsItsCause(t *testing.T) {
	t.Parallel()
	aliases := head + "a0: &a0 [x, x]\n"
	for i := range 40 {
		aliases += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for _, c := range []struct {
		document string
		options  openapi.Options
		want     string
	}{
		{" \n", local, "it is empty"},
		{"# nothing\n", local, "it is empty"},
		{"{\"openapi\": [", local, "not valid YAML or JSON"},
		{"<html></html>", local, "not a Swagger 2 or OpenAPI 3 document"},
		{"[openapi]", local, "not a Swagger 2 or OpenAPI 3 document"},
		{head, local, "no operations"},
		{aliases, local, "aliases"},
		{head + onePath, openapi.Options{}, "give one with --base-url"},
		{head + onePath, openapi.Options{BaseURL: "shop.example"}, "must be a whole address"},
		{head + onePath, openapi.Options{BaseURL: "https://u:p@shop.example"}, "cannot hold a user"},
		{head + onePath + "servers: [{url: '/{v}'}]", local, "no default"},
		{head + onePath, openapi.Options{Tags: []string{"pets"}}, `no operation has the tag "pets"`},
		{head + onePath, openapi.Options{Name: "a b"}, "--name takes"},
		{head + onePath, openapi.Options{BaseURL: local.BaseURL, Security: "x"}, `no security scheme "x"`},
	} {
		_, err := openapi.Import("api.yaml", strings.NewReader(c.document), c.options)
		wantAll(t, fmt.Sprint(err), c.want)
	}
}

func TestSchemasThatMultiplyStayBounded(t *testing.T) {
	t.Parallel()
	document := head + "paths: {/a: {post: {requestBody: {content: {application/json: {schema: {type: array, items: {$ref: '#/s0'}}}}}}}}\n"
	for level := range 30 {
		next := fmt.Sprintf("{$ref: '#/s%d'}", (level+1)%30)
		document += fmt.Sprintf("s%d:\n  oneOf: [%s, %[2]s]\n  properties:\n", level, next)
		for i := range 20 {
			document += fmt.Sprintf("    p%d: {allOf: [%s, %[2]s]}\n", i, next)
		}
	}
	result := importText(t, "api.yaml", document, local)
	if wantAll(t, result.Report(), "body is large or deep"); len(result.YAML) > 20_000 {
		t.Errorf("the output has %d bytes", len(result.YAML))
	}
}

func TestEveryChoiceInABodyGivesArguments(t *testing.T) {
	t.Parallel()
	result := importText(t, "api.yaml", head+`paths: {/a: {post: {requestBody: {content: {application/json: {schema: {allOf: [
		{oneOf: [{properties: {card: {}}}, {properties: {bank: {}}}]},
		{oneOf: [{properties: {email: {}}}, {properties: {phone: {}}}]}]}}}}}}}`, local)
	wantAll(t, string(result.YAML), "args.card", "args.bank", "args.email", "args.phone")
}

func TestOneBadPartNeverFailsTheImport(t *testing.T) {
	t.Parallel()
	var wrong []*yaml.Node
	for _, value := range []string{"[null, x]", "x", "{$ref: 1}"} {
		var parsed yaml.Node
		if err := yaml.Unmarshal([]byte(value), &parsed); err != nil {
			t.Fatal(err)
		}
		wrong = append(wrong, parsed.Content[0])
	}
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(read(t, odd)), &root); err != nil {
		t.Fatal(err)
	}
	var spoil func(parent *yaml.Node, depth int, path string)
	spoil = func(parent *yaml.Node, depth int, path string) {
		for i, part := range parent.Content {
			if depth == 2 && i > 0 && strings.HasPrefix(parent.Content[i-1].Value, "/") {
				path = parent.Content[i-1].Value
			}
			if depth > 2 && len(part.Content) > 0 {
				parent.Content[i] = wrong[(part.Line+depth)%len(wrong)]
				document, _ := yaml.Marshal(&root)
				options := openapi.Options{BaseURL: "https://odd.example/v1", Paths: []string{path, "/pay", "/either"}}
				if _, err := openapi.Import("api.yaml", bytes.NewReader(document), options); err != nil {
					t.Errorf("with line %d spoilt: %v", part.Line, err)
				}
				parent.Content[i] = part
			}
			spoil(part, depth+1, path)
		}
	}
	spoil(&root, 0, "/things")
}

func TestSchemesThatGoTogether(t *testing.T) {
	t.Parallel()
	const schemes = `components: {securitySchemes: {a: {type: apiKey, in: header, name: X-Api-Key}, b: {type: apiKey, in: header, name: X-Token},
  tls: {type: mutualTLS}, jwt: {type: http, scheme: bearer}, basic: {type: http, scheme: basic}}}`
	for security, want := range map[string]string{
		"[{a: [], b: []}]":          "name: X-Api-Key token_env: SHOP_TOKEN headers: X-Token: env: SHOP_TOKEN_2 tools:",
		"[{a: [], b: []}, {a: []}]": "name: X-Api-Key token_env: SHOP_TOKEN tools:",
		"[{tls: [], jwt: []}]":      "type: bearer token_env: SHOP_TOKEN client_cert_file:",
		"[{jwt: [], basic: []}]":    "it wants the security scheme jwt with basic, and is sent with jwt",
	} {
		result := importText(t, "api.yaml", head+onePath+"security: "+security+"\n"+schemes, local)
		wantAll(t, strings.Join(strings.Fields(string(result.YAML)+result.Report()), " "), want)
		if strings.Contains(result.Report(), "it wants") != strings.Contains(want, "it wants") {
			t.Errorf("%s: %s", security, result.Report())
		}
	}
}

func TestSubtypesInSwagger(t *testing.T) {
	t.Parallel()
	result := importText(t, "api.yaml", `swagger: "2.0"
paths: {/a: {post: {parameters: [{name: b, in: body, schema: {$ref: "#/definitions/Pet"}}]}}}
definitions:
  Pet: {discriminator: kind, properties: {kind: {type: string}}}
  Dog: {allOf: [{$ref: "#/definitions/Pet"}, {properties: {bark: {type: string}}}]}`, local)
	wantAll(t, string(result.YAML)+result.Report(), "args.bark", "several shapes")
}
