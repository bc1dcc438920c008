package compat

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/app/transcript"
)

func pages(t *testing.T) []string {
	top, _ := filepath.Glob("../*.md")
	docs, _ := filepath.Glob("../docs/*.md")
	if len(top) == 0 || len(docs) == 0 {
		t.Fatal("the docs were not found")
	}
	return append(top, docs...)
}

var yamlBlock = regexp.MustCompile("(?ms)^ *```yaml\n(.*?)^ *```")

// An example is a whole configuration, conversations for the shop, or top-level keys that fit into the shop's.
func TestEveryYAMLExampleWorks(t *testing.T) {
	t.Parallel()
	shop, found := read(t, "../configs/shop.yaml"), 0
	lenient := config.Options{Lenient: true, LookupEnv: func(string) (string, bool) { return "", false }}
	for _, page := range pages(t) {
		for _, block := range yamlBlock.FindAllStringSubmatch(read(t, page), -1) {
			found++
			example, source := block[1], block[1]
			isTest := regexp.MustCompile(`(?m)^conversations:`).MatchString(example)
			if isTest {
				source = shop
			} else if !regexp.MustCompile(`(?m)^version:`).MatchString(example) {
				source = merged(t, shop, example)
			}
			compiled, err := config.Parse("example.yaml", []byte(source), lenient)
			if err != nil {
				t.Errorf("%s:\n%s\n%v", page, example, err)
			} else if isTest {
				file, err := transcript.Read(page, strings.NewReader(example))
				check(t, err)
				var report strings.Builder
				if failed, err := file.Play(t.Context(), compiled, &report); failed > 0 || err != nil {
					t.Errorf("%s: %v\n%s", page, err, &report)
				}
			}
		}
	}
	if found == 0 {
		t.Fatal("no example was found")
	}
}

// merged adds a fragment's entries to each section of the base, replacing those of the same name.
func merged(t *testing.T, base, fragment string) string {
	var into, from yaml.Node
	check(t, yaml.Unmarshal([]byte(base), &into))
	check(t, yaml.Unmarshal([]byte(fragment), &from))
	var merge func(into, from *yaml.Node, depth int)
	merge = func(into, from *yaml.Node, depth int) {
		for pair := range slices.Chunk(from.Content, 2) {
			at := slices.IndexFunc(into.Content, func(n *yaml.Node) bool { return n.Value == pair[0].Value })
			switch {
			case at < 0:
				into.Content = append(into.Content, pair...)
			case depth == 0 && pair[1].Kind == yaml.MappingNode:
				merge(into.Content[at+1], pair[1], depth+1)
			default:
				into.Content[at+1] = pair[1]
			}
		}
	}
	merge(into.Content[0], from.Content[0], 0)
	text, err := yaml.Marshal(&into)
	check(t, err)
	return string(text)
}

func TestEveryLinkAndTestNameInTheDocsExists(t *testing.T) {
	t.Parallel()
	var code strings.Builder
	check(t, fs.WalkDir(os.DirFS(".."), ".", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, "_test.go") {
			code.WriteString(read(t, filepath.Join("..", path)))
		}
		return err
	}))
	for _, page := range pages(t) {
		text := read(t, page)
		for _, link := range regexp.MustCompile(`\]\(([^):#]+)(#[^)]*)?\)`).FindAllStringSubmatch(text, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, link[1])
			}
		}
		for _, name := range regexp.MustCompile("`((?:Test|Benchmark|Fuzz)[A-Z]\\w*)[`/]").FindAllStringSubmatch(text, -1) {
			if !strings.Contains(code.String(), "func "+name[1]+"(") {
				t.Errorf("%s names %s, which does not exist", page, name[1])
			}
		}
	}
}
