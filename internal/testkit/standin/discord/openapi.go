package discordstandin

import (
	"bytes"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// OpenAPI holds the request schemas of Discord's OpenAPI document. Servers can share one.
type OpenAPI struct{ bodies map[string]*jsonschema.Schema }

var documentPaths = map[string]string{
	RouteOpenDM:      "/users/@me/channels",
	RouteAddCommand:  "/applications/{application_id}/commands",
	RouteSetCommands: "/applications/{application_id}/commands",
	RoutePost:        "/channels/{channel_id}/messages",
	RouteEdit:        "/channels/{channel_id}/messages/{message_id}",
	RouteCallback:    "/interactions/{interaction_id}/{interaction_token}/callback",
	RouteFollowUp:    "/webhooks/{webhook_id}/{webhook_token}",
	RouteEditAnswer:  "/webhooks/{webhook_id}/{webhook_token}/messages/@original",
}

// LoadOpenAPI reads specs/openapi.json of github.com/discord/discord-api-spec.
func LoadOpenAPI(file string) (*OpenAPI, error) {
	file, err := filepath.Abs(file)
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	document := &OpenAPI{bodies: map[string]*jsonschema.Schema{}}
	for route, path := range documentPaths {
		method, _, _ := strings.Cut(strings.ToLower(route), " ")
		step := url.PathEscape(strings.ReplaceAll(path, "/", "~1"))
		document.bodies[route], err = compiler.Compile(file + "#/paths/" + step + "/" + method + "/requestBody/content/application~1json/schema")
		if err != nil {
			return nil, fmt.Errorf("the body of %s: %w", route, err)
		}
	}
	return document, nil
}

func (o *OpenAPI) check(route string, body []byte) error {
	if o == nil || o.bodies[route] == nil {
		return nil
	}
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(body))
	if err != nil {
		return err
	}
	return o.bodies[route].Validate(value)
}
