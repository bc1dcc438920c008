package slack

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/core"
	standin "github.com/countersign-bot/countersign/internal/testkit/standin/slack"
)

func TestAnAppWithoutTheScopeForFilesIsToldWhichToAdd(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, overSocket, standin.Options{Scopes: slices.DeleteFunc(manifestScopes(t), func(scope string) bool { return scope == "files:write" })})
	err := w.adapter.Upload(w.ctx, adapters.Upload{Place: adapters.Place{Channel: general}, File: core.File{Name: "a.csv", Content: []byte("a")}})
	if refused, ok := errors.AsType[*adapters.PermanentError](err); !ok || !strings.Contains(refused.Advice, "files:write") {
		t.Errorf("got %v", err)
	}
}
