package turn

import (
	"encoding/json"

	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
)

// The sizes past which a host's values are refused at once.
const (
	maxArgsBytes    = 256 << 10
	maxContextBytes = 16 << 10
)

// Context is the host's context as free-form JSON. It is nil if the host gave none.
func (c *Call) Context() (jsonvalue.Object, error) {
	if c.HostContext == nil {
		return nil, nil
	}
	return normalize(c.HostContext, maxContextBytes, messages.ContextTooLarge, messages.ContextNotJSON)
}

// Args is a host's arguments as free-form JSON.
func Args(values map[string]any) (jsonvalue.Object, error) {
	return normalize(values, maxArgsBytes, messages.ArgsTooLarge, messages.ArgsNotJSON)
}

// CheckArgsSize refuses arguments that have grown past the limit.
func CheckArgsSize(bytes int) error {
	if bytes > maxArgsBytes {
		return refusal.New(refusal.TooLarge, messages.ArgsTooLarge(maxArgsBytes>>10))
	}
	return nil
}

func normalize(values map[string]any, maxBytes int, tooLarge func(kib int) messages.Message, notJSON messages.Message) (jsonvalue.Object, error) {
	normal := jsonvalue.Object{}
	if len(values) == 0 {
		return normal, nil
	}
	encoded, err := jsonvalue.Marshal(values)
	if len(encoded) > maxBytes {
		return nil, refusal.New(refusal.TooLarge, tooLarge(maxBytes>>10))
	}
	if err != nil || json.Unmarshal(encoded, &normal) != nil {
		return nil, refusal.New(refusal.InvalidInput, notJSON)
	}
	return normal, nil
}
