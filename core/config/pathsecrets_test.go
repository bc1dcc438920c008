package config

import (
	"slices"
	"testing"

	"github.com/countersign-bot/countersign/internal/catalog"
)

func TestWhatIsSecretInAPath(t *testing.T) {
	for _, c := range []struct {
		written, address, masked string
		secrets                  []string
	}{
		{"", "https://a.example/shop/v2", "", nil},
		{"", "https://a.example/administration-console", "", nil},
		{"", "https://a.example/hooks/Zk3pQ9xT7mW2aB5c", "/hooks/••••", []string{"Zk3pQ9xT7mW2aB5c"}},
		{"${{ env.URL }}", "https://a.example", "", nil},
		{"${{ env.URL }}", "https://a.example/api/v1", "", nil},
		{"${{ env.URL }}/shop", "https://a.example/k9/x/shop", "/••••/••••/shop", []string{"k9", "x"}},
		{`${{ env.URL ?? "https://b.example/key/" }}`, "https://a.example/key", "/••••", []string{"key"}},
		{"https://a.example/bot${{ env.KEY }}", "https://a.example/bot12:ab", "/••••", []string{"bot12:ab", "12:ab"}},
	} {
		api := &catalog.API{BaseURL: c.address}
		if findPathSecrets(api, &node{kind: kindText, written: c.written}); api.MaskedPath != c.masked || !slices.Equal(api.PathSecrets, c.secrets) {
			t.Errorf("%s as %s: %q with the secrets %q", c.written, c.address, api.MaskedPath, api.PathSecrets)
		}
	}
}
