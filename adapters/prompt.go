package adapters

import (
	"context"
	"strings"

	"github.com/countersign-bot/countersign/core"
)

// maxQuestion bounds what is kept of a question, for showing once it is answered.
const maxQuestion = 1000

// promptByID returns one of the caller's menus or questions, wherever it was asked, or else a failure.
func promptByID(ctx context.Context, engine *core.Engine, caller core.Caller, id string) (core.Result, error) {
	return engine.Prompt(ctx, core.PromptRequest{Caller: withoutChannel(caller), ID: id})
}

// openPrompt returns the menu or question of the caller's conversation, or else a failure.
func openPrompt(ctx context.Context, engine *core.Engine, caller core.Caller) (core.Result, error) {
	return engine.Prompt(ctx, core.PromptRequest{Caller: caller})
}

// promptKey names what a result asks for, and is empty if it asks for nothing.
func promptKey(result core.Result) string {
	switch {
	case result.Selection != nil:
		return result.Selection.ID
	case result.Form != nil && len(result.Missing) > 0:
		return digest(result.Form.ID, strings.Join(titles(result.Missing), ", "))
	}
	return ""
}
