package mcp_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/core"
)

func TestNamesThatClaudeRefusesHaveAliasesAndAPutIsNotCalledHarmless(t *testing.T) {
	t.Parallel()
	r := rigOver(t, "testdata/names.yaml")
	c := r.connect(r.overPipes(), "", nil)
	list, err := c.session.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	tool := list.Tools[0]
	schema, _ := json.Marshal(tool.InputSchema)
	if text := string(schema); strings.Contains(text, `"ids[]":`) || strings.Contains(text, `"$top":`) || !strings.Contains(text, `"required":["ids_1"]`) {
		t.Errorf("%s takes %s", tool.Name, schema)
	}
	if hint := tool.Annotations.DestructiveHint; hint != nil {
		t.Errorf("destructiveHint is %v", *hint)
	}
	c.approved(c.call(core.StatusNeedsConfirmation, "set_tags", `{"ids_1":[9007199254740993],"filter":{"_top1":2}}`).Confirmation, core.StatusCompleted)
	r.wantWrites(`/tags {"filter":{"$top":2},"ids[]":[9007199254740993]}`)
}
