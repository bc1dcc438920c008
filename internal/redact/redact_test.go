package redact

import (
	"testing"

	"github.com/countersign-bot/countersign/internal/jsonvalue"
)

func TestText(t *testing.T) {
	for _, c := range []struct {
		name, text, want string
		secrets          []string
	}{
		{"each time", "a s3cret b s3cret", "a [redacted] b [redacted]", []string{"s3cret"}},
		{"one starts another", "token-1-and-more!", "[redacted]!", []string{"token-1", "token-1-and-more"}},
		{"two overlap", "<abcdefghi>", "<[redacted]>", []string{"abcdef", "defghi"}},
		{"part of the placeholder", "s3cret", "[redacted]", []string{"s3cret", "redacted"}},
		{"too short to tell from words", "a pin", "a pin", []string{"", "pin"}},
	} {
		if got := Text(c.text, c.secrets); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestValues(t *testing.T) {
	const source = `{"a":[{"Card":"4111","n":9007199254740993}],"card":{"x":1},"pin":12345678,"s3cret":"my s3cret"}`
	var value any
	if err := jsonvalue.Unmarshal([]byte(source), &value); err != nil {
		t.Fatal(err)
	}
	for want, got := range map[string]any{
		`{"[redacted]":"my [redacted]","a":[{"Card":"4111","n":9007199254740993}],"card":{"x":1},"pin":"[redacted]"}`: Secrets(value, []string{"s3cret", "12345678", "925474"}),
		`{"a":[{"n":9007199254740993}],"pin":12345678,"s3cret":"my s3cret"}`:                                          Without(value, []string{"card"}),
		`{"a":[{"Card":"*","n":9007199254740993}],"card":"*","pin":12345678,"s3cret":"my s3cret"}`:                    Masked(value, []string{"card"}, "*"),
		source: value,
	} {
		if jsonvalue.Text(got) != want {
			t.Errorf("got  %s\nwant %s", jsonvalue.Text(got), want)
		}
	}
}

func TestEchoesOfShortValues(t *testing.T) {
	for text, want := range map[string]string{
		"4821, PIN4821 and '4821'.": "[redacted], PIN[redacted] and '[redacted]'.",
		"148210 48215":              "148210 48215",
		"cat in a catalog":          "[redacted] in a catalog",
		"7 xs3cretx":                "7 x[redacted]x",
	} {
		if got := EchoesIn(text, []string{"4821", "cat", "7", "", "s3cret"}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
