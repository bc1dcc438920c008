package compat

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/adapters/adaptertest"
	"github.com/countersign-bot/countersign/adapters/discord"
	"github.com/countersign-bot/countersign/adapters/httpapi"
	"github.com/countersign-bot/countersign/adapters/mcp"
	"github.com/countersign-bot/countersign/adapters/slack"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/app/transcript"
	"github.com/countersign-bot/countersign/providers/anthropic"
	"github.com/countersign-bot/countersign/providers/cohere"
	"github.com/countersign-bot/countersign/providers/mistral"
	"github.com/countersign-bot/countersign/providers/ollama"
	"github.com/countersign-bot/countersign/providers/openai"
	"github.com/countersign-bot/countersign/store/postgres"
)

// A host may compare these with == or use them as keys, which a new slice, map or func field would break.
func TestComparableTypesStayComparable(t *testing.T) {
	t.Parallel()
	for _, value := range []any{
		config.Problem{},
		model.Capabilities{}, model.Error{}, model.Message{}, model.Usage{},
		core.Candidate{}, core.Detail{}, core.Membership{}, core.Models{}, core.Option{},
		core.Part{}, core.Person{},
		adapters.Button{}, adapters.Command{}, adapters.Finding{}, adapters.Limits{}, adapters.Options{},
		adapters.PermanentError{}, adapters.Place{}, adapters.RateLimitError{}, adapters.Ref{}, adapters.Span{},
		adapters.Traits{},
		adaptertest.SeenField{}, adaptertest.Stage{},
		discord.Options{},
		httpapi.Options{},
		mcp.Options{},
		slack.Options{},
		anthropic.Options{},
		cohere.Options{},
		mistral.Options{},
		ollama.Options{},
		openai.Options{},
		postgres.Options{},
	} {
		if !reflect.TypeOf(value).Comparable() {
			t.Errorf("%T can no longer be compared", value)
		}
	}
}

func TestReleasedConfigurationsPlayTheirConversations(t *testing.T) {
	t.Parallel()
	paths, _ := filepath.Glob("testdata/*/configs/*.test.yaml")
	if len(paths) == 0 {
		t.Fatal("no released conversations were found")
	}
	for _, path := range paths {
		compiled, err := config.Load(strings.TrimSuffix(path, ".test.yaml")+".yaml",
			config.Options{Lenient: true, LookupEnv: func(string) (string, bool) { return "", false }})
		check(t, err)
		file, err := transcript.Read(path, strings.NewReader(read(t, path)))
		check(t, err)
		var report strings.Builder
		if failed, err := file.Play(t.Context(), compiled, &report); failed > 0 || err != nil {
			t.Errorf("%s: %v\n%s", path, err, &report)
		}
	}
}
