package httpapi

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strings"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/backend"
	"github.com/countersign-bot/countersign/internal/bearer"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/messages"
)

const hooksPath = "/hooks/"

// serveHook checks the credential first, so that a stranger uses none of the hook's rate.
func (h *handler) serveHook(w http.ResponseWriter, r *http.Request) {
	hook := backend.Of(h.engine).Catalog().Hooks[strings.TrimPrefix(r.URL.Path, hooksPath)]
	if hook == nil || hook.Off {
		writeResult(w, refusal(core.CodeNotFound, messages.NoSuchHook))
		return
	}
	if r.Method != http.MethodPost {
		refuseMethod(w, http.MethodPost)
		return
	}
	signed := hook.Auth.Type != catalog.HookBearer
	if !signed && !bearer.Of(r).Is(hook.Auth.Secret) {
		refuseToken(w)
		return
	}
	data, refused := readBytes(w, r)
	if refused != nil {
		writeResult(w, *refused)
		return
	}
	if signed && !signatureHolds(hook.Auth, r.Header, data) {
		writeJSON(w, http.StatusUnauthorized, refusal(core.CodeForbidden, messages.HTTPBadSignature))
		return
	}
	switch result, err := h.engine.Event(r.Context(), core.EventRequest{Hook: hook.Name, Body: data}); {
	case err != nil:
		h.unavailable(w, r, err, messages.HTTPEventNotStored)
	case result.Error != nil:
		writeResult(w, answer{Result: result})
	default:
		writeJSON(w, http.StatusAccepted, result)
	}
}

func signatureHolds(auth catalog.HookAuth, header http.Header, data []byte) bool {
	if auth.Type == catalog.HookStandardWebhooks {
		verifier, err := standardwebhooks.NewWebhook(auth.Secret)
		return err == nil && verifier.Verify(data, header) == nil
	}
	digits, prefixed := strings.CutPrefix(header.Get(auth.Header), auth.Prefix)
	given, err := hex.DecodeString(digits)
	own := hmac.New(sha256.New, []byte(auth.Secret))
	own.Write(data)
	return prefixed && err == nil && auth.Secret != "" && hmac.Equal(given, own.Sum(nil))
}
