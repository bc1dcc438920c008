package jsonvalue_test

import (
	"encoding/json"
	"testing"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
)

func TestNumbersKeepTheirDigits(t *testing.T) {
	t.Parallel()
	const text = `{"a":[12.50,9007199254740993],"b":"<&>"}`
	var holder struct{ Value jsonvalue.Object }
	if err := json.Unmarshal([]byte(`{"Value":`+text+`}`), &holder); err != nil {
		t.Fatal(err)
	}
	if got := jsonvalue.Text(holder.Value); got != text {
		t.Errorf("got %s, want %s", got, text)
	}
	if err := jsonvalue.Unmarshal([]byte(text+"}"), new(any)); err == nil {
		t.Error("text after the value was accepted")
	}
}

func TestEqualComparesNumbersByValue(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]bool{
		`[600, 6e2]`: true, `[{"a":[1.0]}, {"a":[1]}]`: true, `[null, null]`: true, `[600, "600"]`: false,
		`[9007199254740993, 9007199254740992]`: false, `[1e999999, 2e999999]`: false, `["a", []]`: false,
	} {
		var pair []any
		if err := jsonvalue.Unmarshal([]byte(text), &pair); err != nil {
			t.Fatal(err)
		}
		if got := jsonvalue.Equal(pair[0], pair[1]); got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}
