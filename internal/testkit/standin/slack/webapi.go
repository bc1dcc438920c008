package slackstandin

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
)

var knownScopes = []string{
	"app_mentions:read", "channels:history", "channels:read", "chat:write", "commands", "files:write", "groups:history", "groups:read",
	"im:history", "im:write", "mpim:history", "usergroups:read", "users:read", "users:read.email",
}

// refusal is one of Slack's error codes.
type refusal string

func (r refusal) Error() string { return string(r) }

type method struct {
	scope string
	// handle runs under the server's lock.
	handle func(s *Server, args node) (node, error)
}

var methods = map[string]method{
	"apps.connections.open": {"", (*Server).openConnection},
	"auth.test":             {"", (*Server).authTest},
	"chat.delete":           {"chat:write", (*Server).deleteMessage},
	"chat.postEphemeral":    {"chat:write", (*Server).postEphemeral},
	"chat.postMessage":      {"chat:write", (*Server).postMessage},
	"chat.update":           {"chat:write", (*Server).updateMessage},
	"conversations.history": {"", (*Server).history},
	"conversations.info":    {"", (*Server).channelInfo},
	"conversations.members": {"", (*Server).channelMembers},
	"conversations.open":    {"im:write", (*Server).openDM},
	"conversations.replies": {"", (*Server).replies},
	"usergroups.users.list": {"usergroups:read", (*Server).groupMembers},
	"users.info":            {"users:read", (*Server).userInfo},
	"users.lookupByEmail":   {"users:read.email", (*Server).userByEmail},
	"views.open":            {"", (*Server).openView},
	"views.publish":         {"", (*Server).publishView},
	"views.update":          {"", (*Server).updateView},

	"files.completeUploadExternal": {"files:write", (*Server).completeUpload},
	"files.getUploadURLExternal":   {"files:write", (*Server).beginUpload},
}

func (s *Server) serveAPI(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("method")
	args, malformed := arguments(r)
	token := cmp.Or(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), args.str("token"))
	w.Header().Set("X-OAuth-Scopes", strings.Join(s.options.Scopes, ","))
	s.serveCall(w, r, name, args, func() (node, error) {
		method, known := methods[name]
		switch {
		case !known:
			return nil, s.refuse("unknown_method", name)
		case malformed != nil:
			return nil, s.refuse("invalid_arguments", name+": "+malformed.Error())
		}
		if err := cmp.Or(s.authenticate(name, token), s.require(method.scope)); err != nil {
			return nil, err
		}
		return method.handle(s, args)
	})
}

// serveCall answers with what call gives, unless a fault comes between.
func (s *Server) serveCall(w http.ResponseWriter, r *http.Request, name string, args node, call func() (node, error)) {
	s.mu.Lock()
	s.calls[name]++
	fault := s.nextFault(name, args.str("channel"))
	var answer node
	var err error
	if fault == nil || fault.AfterStoring {
		answer, err = call()
	}
	s.changed.wake()
	s.mu.Unlock()

	switch {
	case fault != nil && fault.Error == "":
		s.serveFault(w, r, fault)
		return
	case fault != nil:
		answer = node{"ok": false, "error": fault.Error}
	case err != nil:
		answer = node{"ok": false, "error": err.Error()}
		if scope, missing := errors.AsType[missingScope](err); missing {
			answer["needed"] = string(scope)
		}
	default:
		answer["ok"] = true
	}
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	if name == responseURL && answer.is("ok", false) {
		w.WriteHeader(http.StatusNotFound)
	}
	_, _ = w.Write(encode(answer))
}

// arguments reads a JSON body or a form, in which structured values are JSON text.
func arguments(r *http.Request) (node, error) {
	args := node{}
	if strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") {
		if err := json.NewDecoder(r.Body).Decode(&args); err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		return args, nil
	}
	if err := r.ParseForm(); err != nil {
		return nil, err
	}
	for key := range r.Form {
		var value any = r.Form.Get(key)
		if key == "blocks" || key == "metadata" || key == "view" {
			if err := json.Unmarshal([]byte(r.Form.Get(key)), &value); err != nil {
				return nil, err
			}
		}
		args[key] = value
	}
	return args, nil
}

func (s *Server) authenticate(method, token string) error {
	switch {
	case token == "":
		return refusal("not_authed")
	case token != BotToken && token != AppToken:
		return refusal("invalid_auth")
	case s.revoked[token]:
		return refusal("token_revoked")
	case (token == AppToken) != (method == "apps.connections.open"):
		return refusal("not_allowed_token_type")
	}
	return nil
}

type missingScope string

func (missingScope) Error() string { return "missing_scope" }

func (s *Server) require(scope string) error {
	if scope != "" && !slices.Contains(s.options.Scopes, scope) {
		return missingScope(scope)
	}
	return nil
}

// refuse is for what a sound app never does, so it is also a violation.
func (s *Server) refuse(code refusal, details ...string) error {
	s.violate("%s: %s", code, strings.Join(details, "; "))
	return code
}

func (s *Server) authTest(node) (node, error) {
	return node{"url": s.http.URL, "team": "Stand-in", "team_id": Team, "user": "countersign", "user_id": BotUser, "bot_id": BotID}, nil
}
