package discordstandin

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// The routes that the server answers, for [Server.Calls] and [Fault].
const (
	RouteGateway      = "GET /gateway"
	RouteGatewayBot   = "GET /gateway/bot"
	RouteSelf         = "GET /users/@me"
	RouteGuilds       = "GET /users/@me/guilds"
	RouteOpenDM       = "POST /users/@me/channels"
	RouteApplication  = "GET /oauth2/applications/@me"
	RouteCommands     = "GET /applications/{app}/commands"
	RouteAddCommand   = "POST /applications/{app}/commands"
	RouteSetCommands  = "PUT /applications/{app}/commands"
	RouteGuild        = "GET /guilds/{guild}"
	RouteRoles        = "GET /guilds/{guild}/roles"
	RouteMember       = "GET /guilds/{guild}/members/{user}"
	RouteChannel      = "GET /channels/{channel}"
	RouteTyping       = "POST /channels/{channel}/typing"
	RouteHistory      = "GET /channels/{channel}/messages"
	RoutePost         = "POST /channels/{channel}/messages"
	RouteEdit         = "PATCH /channels/{channel}/messages/{message}"
	RouteDelete       = "DELETE /channels/{channel}/messages/{message}"
	RouteCallback     = "POST /interactions/{interaction}/{token}/callback"
	RouteFollowUp     = "POST /webhooks/{app}/{token}"
	RouteEditAnswer   = "PATCH /webhooks/{app}/{token}/messages/{message}"
	RouteDeleteAnswer = "DELETE /webhooks/{app}/{token}/messages/{message}"
)

const maxRequest = 25 << 20

// A handler runs under the server's lock. No answer and no refusal is a 204.
type handler func(call) (any, *refusal)

type call struct {
	*http.Request
	body []byte
	file *File
}

type refusal struct {
	status  int
	Code    int    `json:"code"`
	Message string `json:"message"`
	// violation marks the bot's own fault, as against the state of the world.
	violation bool
}

func invalid(format string, args ...any) *refusal {
	return &refusal{status: 400, Code: 50035, Message: "Invalid Form Body: " + fmt.Sprintf(format, args...), violation: true}
}

func (c call) decode(into any) *refusal {
	if d, ok := into.(*draft); ok {
		d.file = c.file
	}
	if c.file == nil && !strings.HasPrefix(c.Header.Get("Content-Type"), "application/json") {
		return invalid("the content type is not JSON")
	}
	if err := json.Unmarshal(c.body, into); err != nil {
		return invalid("%v", err)
	}
	return nil
}

func (s *Server) route(mux *http.ServeMux) {
	answer := func(value func() any) handler { return func(call) (any, *refusal) { return value(), nil } }
	routes := map[string]handler{
		RouteGateway:      answer(func() any { return object{"url": s.gatewayURL("/socket")} }),
		RouteGatewayBot:   answer(s.gatewayAllowance),
		RouteSelf:         answer(func() any { return s.users[BotID].wire() }),
		RouteGuilds:       answer(func() any { return []object{{"id": GuildID, "name": "Stand-in"}} }),
		RouteApplication:  answer(func() any { return object{"id": ApplicationID, "name": "Countersign", "bot_public": false} }),
		RouteOpenDM:       s.openDM,
		RouteCommands:     answer(func() any { return append([]Command{}, s.commands...) }),
		RouteAddCommand:   s.addCommand,
		RouteSetCommands:  s.setCommands,
		RouteGuild:        inGuild(answer(func() any { return s.wireGuild() })),
		RouteRoles:        inGuild(answer(func() any { return s.wireRoles() })),
		RouteMember:       inGuild(s.getMember),
		RouteChannel:      s.getChannel,
		RouteTyping:       s.typing,
		RouteHistory:      s.history,
		RoutePost:         s.post,
		RouteEdit:         s.edit,
		RouteDelete:       s.delete,
		RouteCallback:     s.callback,
		RouteFollowUp:     s.followUp,
		RouteEditAnswer:   s.editAnswer,
		RouteDeleteAnswer: s.deleteAnswer,
	}
	for route, handle := range routes {
		method, path, _ := strings.Cut(route, " ")
		for _, version := range []string{"v9", "v10"} {
			mux.Handle(method+" /api/"+version+path, s.endpoint(route, handle))
		}
	}
	mux.HandleFunc("GET /socket/", s.serveSocket)
	mux.HandleFunc("GET /resume/", s.serveSocket)
	mux.Handle("/", s.endpoint("unknown route", func(c call) (any, *refusal) {
		return nil, &refusal{status: 404, Message: c.Method + " " + c.URL.Path, violation: true}
	}))
}

func (s *Server) endpoint(route string, handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequest))
		if err != nil {
			w.WriteHeader(http.StatusRequestEntityTooLarge)
			return
		}
		run := handle
		c, malformed := readCall(r, body)
		if malformed != nil {
			run = func(call) (any, *refusal) { return nil, invalid("%v", malformed) }
		} else if err := s.options.OpenAPI.check(route, c.body); err != nil {
			run = func(call) (any, *refusal) { return nil, invalid("by the OpenAPI document: %v", err) }
		}
		fault, status, answer := s.answer(route, run, c)
		if fault != nil {
			fault.write(w)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_, _ = w.Write(answer)
	}
}

func (s *Server) answer(route string, handle handler, c call) (fault *Fault, status int, body []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.signal()
	s.calls[route]++
	if fault = s.takeFault(route, c); fault != nil && !fault.AfterStoring {
		return fault, 0, nil
	}
	var value any
	refused := s.authorize(route, c)
	if refused == nil {
		value, refused = handle(c)
	}
	switch {
	case refused != nil:
		if refused.violation {
			s.violations = append(s.violations, route+": "+refused.Message)
		}
		return fault, refused.status, marshal(refused)
	case value == nil:
		return fault, http.StatusNoContent, nil
	}
	return fault, http.StatusOK, marshal(value)
}

func (s *Server) authorize(route string, c call) *refusal {
	open := route == RouteGateway || c.PathValue("token") != ""
	if !open && (s.revoked || c.Header.Get("Authorization") != "Bot "+Token) {
		return &refusal{status: 401, Message: "401: Unauthorized"}
	}
	if app := c.PathValue("app"); app != "" && app != ApplicationID {
		return &refusal{status: 404, Code: 10002, Message: "Unknown Application", violation: true}
	}
	return nil
}

// marshal encodes the server's own values, which always can be.
func marshal(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}
