package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// samples returns the files in configs, and the outside contract's examples where they are at hand.
func samples(t *testing.T) []string {
	t.Helper()
	paths := []string{"../../configs/shop.yaml", "../../configs/gitea.yaml", "../../configs/alertmanager.yaml"}
	for _, path := range []string{"../../../shared/shop.yaml", "../../../shared/full.yaml"} {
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
			if !strings.HasSuffix(warning.Message, "is not set") && filepath.Base(path) != "full.yaml" {
				t.Error(warning)
			}
		}
	}
}
