package adapters

import (
	"context"
	"regexp"
)

// A token is a long run of such characters, alone or in a message that says what it is.
var (
	bareToken  = regexp.MustCompile("^[`\"']*" + `[\w.~+/=|-]{16,}` + "[`\"'.]*$")
	namedToken = regexp.MustCompile(`(?is)\b(token|key|bearer|secret)\b.*[\w.~+/=|-]{16,}`)
)

// looksLikeToken reports whether a message is likely the token that its sender was asked for, and for which API.
func (in *intake) looksLikeToken(ctx context.Context, event Event, text string) (api string, likely bool, err error) {
	if !bareToken.MatchString(text) && !namedToken.MatchString(text) {
		return "", false, nil
	}
	api, offered, err := in.notes.loadOffer(ctx, event)
	if !offered {
		return "", false, err
	}
	// A long id may be the answer to something that was asked since.
	waiting, err := openPrompt(ctx, in.engine, event.caller(in.name))
	return api, err == nil && promptKey(waiting) == "", err
}
