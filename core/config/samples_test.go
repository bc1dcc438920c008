package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/core/internal/route"
)

// samples returns the files in configs, and the outside contract's examples where they are at hand.
func samples(t *testing.T) []string {
	t.Helper()
	paths := []string{"../../configs/shop.yaml", "../../configs/gitea.yaml", "../../configs/gitea-admin.yaml", "../../configs/alertmanager.yaml"}
	for _, path := range []string{"../../../shared/shop.yaml", "../../../shared/full.yaml", "../../../shared/jobs.yaml"} {
		if _, err := os.Stat(path); err != nil {
			t.Logf("leaving out %s, which is not beside the repository", path)
			continue
		}
		paths = append(paths, path)
	}
	return paths
}

func TestSamplesCompileWithNoVariableSet(t *testing.T) {
	t.Parallel()
	for _, path := range samples(t) {
		c, err := Load(path, Options{Lenient: true, LookupEnv: environment()})
		if err != nil {
			t.Errorf("%s:\n%v", path, err)
			continue
		}
		if c.Len() < 2 || len(c.Warnings()) == 0 {
			t.Errorf("%s has %d tools and the warnings %v", path, c.Len(), c.Warnings())
		}
		for _, warning := range c.Warnings() {
			if !strings.HasSuffix(warning.Message, "is not set") && !strings.Contains(filepath.ToSlash(path), "/shared/") {
				t.Error(warning)
			}
		}
	}
}

func TestSamplesRouteOrdinaryWording(t *testing.T) {
	t.Parallel()
	for file, messages := range map[string]map[string]string{
		"shop.yaml": {
			"refund":                              "refund_order",
			"refund an order":                     "refund_order",
			"refund 20 euros to ann@example.com":  "refund_order",
			"she wants her money back":            "refund_order",
			"list orders":                         "list_orders",
			"show the orders for ann@example.com": "list_orders",
			"status of order 1002":                "get_order",
			"cancel an order":                     "cancel_order",
			"please cancel Ann's order":           "cancel_order",
		},
		"gitea.yaml": {
			"list repos":           "list_repos",
			"show repositories":    "list_repos",
			"list issues":          "list_issues",
			"list open issues":     "list_issues",
			"show open issues":     "list_issues",
			"open an issue":        "open_issue",
			"create an issue":      "open_issue",
			"new issue":            "open_issue",
			"comment on the issue": "comment_on_issue",
			"close an issue":       "close_issue",
			"close issue 12":       "close_issue",
			"close it":             "close_issue",
		},
		"alertmanager.yaml": {
			"list alerts":             "list_alerts",
			"which alerts are firing": "list_alerts",
			"silence an alert":        "silence_alert",
			"silence the disk alert":  "silence_alert",
			"mute it for 2h":          "silence_alert",
			"list silences":           "list_silences",
			"show silences":           "list_silences",
			"expire a silence":        "expire_silence",
			"unmute":                  "expire_silence",
		},
	} {
		router := route.New(mustParse(t, readText(t, "../../configs/"+file), Options{Lenient: true, LookupEnv: environment()}))
		for message, want := range messages {
			decision, err := router.Route(t.Context(), route.Input{Message: message})
			if err != nil || decision.Kind != route.Call || decision.Tool.Name != want {
				t.Errorf("%q does not lead straight to %s (error: %v)", message, want, err)
				for _, candidate := range decision.Shortlist {
					t.Logf("  %s %.2f", candidate.Tool.Name, candidate.Score)
				}
			}
		}
	}
}
