package httpapi_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/countersign-bot/countersign/adapters/httpapi"
	"github.com/countersign-bot/countersign/internal/app/openapi"
)

type description struct {
	text  []byte
	Paths map[string]map[string]struct {
		Security    []map[string]any
		RequestBody struct {
			Content map[string]struct {
				Schema struct {
					Properties map[string]struct{ Type string }
					Required   []string
				}
			}
		}
		Responses map[string]struct {
			Content map[string]struct{ Schema struct{ AnyOf []any } }
		}
	}
	compiler *jsonschema.Compiler
}

var (
	describing sync.Mutex
	served     *description
)

// described is the served description, with its objects closed so that a field which it lacks is found.
func (h *host) described() *description {
	describing.Lock()
	defer describing.Unlock()
	if served == nil {
		page := httptest.NewRecorder()
		httpapi.Handler(h.engine, httpapi.Options{Token: "t"}).ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/v1/openapi.json", nil))
		d := &description{text: page.Body.Bytes(), compiler: jsonschema.NewCompiler()}
		document := must(jsonschema.UnmarshalJSON(bytes.NewReader(d.text))).(map[string]any)
		for _, schema := range document["components"].(map[string]any)["schemas"].(map[string]any) {
			schema.(map[string]any)["additionalProperties"] = false
		}
		d.compiler.UseLoader(jsonschema.SchemeURLLoader{})
		d.compiler.AssertFormat()
		if err := d.compiler.AddResource("mem:///api", document); err != nil || json.Unmarshal(d.text, d) != nil {
			h.t.Fatalf("the description cannot be read: %v", err)
		}
		served = d
	}
	return served
}

func (d *description) validate(pointer, value string) error {
	describing.Lock()
	defer describing.Unlock()
	schema, err := d.compiler.Compile("mem:///api#" + pointer)
	if err != nil {
		return err
	}
	return schema.Validate(must(jsonschema.UnmarshalJSON(strings.NewReader(value))))
}

// checkDescribed holds every call of this package's tests, and its answer, against the description.
func (h *host) checkDescribed(request *http.Request, body string) {
	h.t.Helper()
	d, path, method, status := h.described(), request.URL.Path, strings.ToLower(request.Method), strconv.Itoa(h.last.Code)
	for prefix, name := range map[string]string{"/v1/confirmations/": "{id}", "/hooks/": "{name}"} {
		if strings.HasPrefix(path, prefix) {
			path = prefix + name
		}
	}
	operation, known := d.Paths[path][method]
	if !known {
		if status != "404" && status != "405" {
			h.t.Errorf("%s %s is not described, and answered %s", method, path, status)
		}
		return
	}
	const content = "/content/application~1json/schema"
	at := "/paths/" + strings.ReplaceAll(path, "/", "~1") + "/" + method
	answer := at + "/responses/" + status + content
	if either := operation.Responses[status].Content["application/json"].Schema.AnyOf != nil; either && h.agent {
		answer += "/anyOf/1"
	} else if either {
		answer += "/anyOf/0"
	}
	if err := d.validate(answer, h.last.Body.String()); err != nil {
		h.t.Errorf("%s %s answered %s, which is not as described: %v", method, path, status, err)
	}
	if h.last.Code < 300 && body != "" && !strings.Contains(body, "null") {
		if err := d.validate(at+"/requestBody"+content, body); err != nil {
			h.t.Errorf("%s %s took a body that is not as described: %v", method, path, err)
		}
	}
}

func TestDescriptionHasEachRouteAsItIsServed(t *testing.T) {
	t.Parallel()
	h := newHost(t, agents+"limits: {messages_per_user: 0}\n")
	samples := map[string]any{"string": "x", "boolean": true, "integer": 0, "object": struct{}{}, "array": []string{"x"}}
	var described []string
	for path, methods := range h.described().Paths {
		for method, operation := range methods {
			route, schema := strings.ToUpper(method)+" "+path, operation.RequestBody.Content["application/json"].Schema
			if described = append(described, route); schema.Properties == nil {
				continue
			}
			send := func(h *host, names ...string) (int, string) {
				body := map[string]any{}
				for _, name := range names {
					body[name] = samples[schema.Properties[name].Type]
				}
				h.send(route, string(must(json.Marshal(body))))
				return h.last.Code, h.last.Body.String()
			}
			for name := range schema.Properties {
				if _, text := send(h, append([]string{"user", name}, schema.Required...)...); name != "cursor" && strings.Contains(text, `field \"`+name) {
					t.Errorf("%s does not take %s as described: %s", route, name, text)
				}
			}
			for i, name := range schema.Required {
				others := slices.Delete(slices.Clone(schema.Required), i, i+1)
				if name != "user" {
					others = append(others, "user")
				}
				if _, text := send(h, others...); !strings.Contains(text, name+`\" is missing`) {
					t.Errorf("%s does not require %s: %s", route, name, text)
				}
			}
			if status, text := send(h.asAgent("ci"), schema.Required...); (status != http.StatusForbidden) != (len(operation.Security) == 2) {
				t.Errorf("%s is for %v, and tells an agent %s", route, operation.Security, text)
			}
		}
	}
	want := append(httpapi.Routes(), "GET /v1/confirmations/{id}", "GET /v1/openapi.json", "POST /hooks/{name}")
	if slices.Sort(described); !slices.Equal(described, slices.Sorted(slices.Values(want))) {
		t.Errorf("it describes %v, want %v", described, want)
	}
}

func TestDescriptionNeedsNoTokenAndCanBeImported(t *testing.T) {
	t.Parallel()
	h := newHost(t, "")
	h.authorization = ""
	h.call("GET /v1/openapi.json", "", 200, `"openapi":"3.1.0"`)
	if strings.Contains(h.last.Body.String(), `"description":""`) {
		t.Error("about.json lacks a text")
	}
	imported, err := openapi.Import("openapi.json", h.last.Body, openapi.Options{BaseURL: "http://127.0.0.1:0"})
	if err != nil || !bytes.Contains(imported.YAML, []byte("path: /v1/invoke")) {
		t.Errorf("importing gave %v\n%s", err, imported.Report())
	}
	h.call("POST /v1/openapi.json", "", 405, "GET")
}
