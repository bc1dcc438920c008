package audit

import (
	"encoding/base64"
	"encoding/hex"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/state"
)

// Stored trails depend on these values. They were worked out in Python, from the formulas in docs/audit.md.
func TestHashesNeverChange(t *testing.T) {
	keys, err := keyring.Parse(base64.StdEncoding.EncodeToString([]byte("0123456789abcdef0123456789abcdef")))
	if err != nil {
		t.Fatal(err)
	}
	event := state.AuditEvent{Confirmation: "c", Seq: 1, At: time.UnixMicro(7), Kind: "requested", Tool: "refund", Actor: "http:user:ann", Detail: []byte("{}")}
	event.Hash = Hash(keys, nil, event)
	marks := jsonvalue.Encode([]mark{markOf(keys, state.Chain{ID: "c", Events: []state.AuditEvent{event}, WaitingSeq: 1}, true)})
	checkpoint := state.Checkpoint{Number: 2, Header: []byte("{}"), Marks: marks}
	checkpoint.Hash = checkpointHash([]byte("previous"), checkpoint)
	for name, values := range map[string][2]string{
		"unkeyed":    {hex.EncodeToString(Hash(&keyring.Keyring{}, nil, event)), "3acdd45df8e971cd8328dee7f6657942f503d888a89c7af2b3829fa25c261cd8"},
		"keyed":      {hex.EncodeToString(event.Hash), "30a41974463c996e4a5c68107ee30228b67ed5620f89ce90306baeb072ea845f"},
		"marks":      {string(marks), `[{"id":"c","seq":1,"sum":"75D2Zv1tou8JI/0gYS8GsusXgzoS2IghvilGj47tbXI=","lasted":7}]`},
		"checkpoint": {anchorOf(checkpoint).String(), "2:6b7a3d672f04ea9f9e363b774465c53b8084102ada60db3309e7a9cb8360f800"},
		"signature":  {string(sign(keys, checkpoint)), `{"of":"9MyCd67CuMZaSz63P+cH4jNkbTvh5qMxQMUJ/X/A/ms=","by":{"3eb1bd43":"aC6dzJwsmYyXUtBtaYJhZ7sphAzvp2Y64EtoaNvhzVg="}}`},
	} {
		if values[0] != values[1] {
			t.Errorf("%s: got %s, want %s", name, values[0], values[1])
		}
	}
}
