package app

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"github.com/joho/godotenv"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/catalog"
)

// VariablesAdvice follows a list of variables that are not set.
const VariablesAdvice = "Set each variable in the environment, or in a .env file beside the configuration."

// Source is where a configuration and its variables come from.
type Source struct {
	// Path may be empty for a command that only needs the variables.
	Path     string
	Restrict *config.Restrictions
	// Lenient makes an unset variable a warning.
	Lenient bool
	// filed are the variables that a .env file set, and may set again on a reload.
	filed []string
}

// Load reads the .env files and compiles the configuration.
func (s *Source) Load() (*config.Catalog, error) {
	if err := s.LoadEnv(); err != nil {
		return nil, err
	}
	compiled, err := config.Load(s.Path, config.Options{Lenient: s.Lenient, Restrict: s.Restrict})
	if err != nil {
		return nil, err
	}
	if err := checkTokens(Declared(compiled)); err != nil {
		return nil, err
	}
	return compiled, nil
}

// checkTokens refuses a credential that would also open a door with more behind it.
func checkTokens(c *catalog.Catalog) error {
	owners := map[string]string{Getenv("BOT_HTTP_TOKEN"): "BOT_HTTP_TOKEN", Getenv("BOT_OPERATOR_TOKEN"): "BOT_OPERATOR_TOKEN"}
	delete(owners, "")
	for name, agent := range c.Agents {
		if owner := owners[agent.Token]; owner != "" {
			return fmt.Errorf("the agent %s has the same token as %s, which would let it do more than ask: give it its own", name, owner)
		}
		if agent.Token != "" && agent.Token != unsetSecret {
			owners[agent.Token] = "the agent " + name
		}
	}
	for name, hook := range c.Hooks {
		if owner := owners[hook.Auth.Secret]; owner != "" {
			return fmt.Errorf("the hook %s has the same token as %s, which would let its sender do more than send events: give it its own", name, owner)
		}
	}
	return nil
}

// LoadEnv sets the variables that the environment lacks from the .env beside the
// configuration or, failing that, from the one in the working folder.
func (s *Source) LoadEnv() error {
	values := map[string]string{}
	for _, folder := range s.envFolders() {
		found, err := readEnv(filepath.Join(folder, ".env"))
		if err != nil {
			return err
		}
		maps.Copy(values, found)
	}
	var errs []error
	for _, name := range s.filed {
		errs = append(errs, os.Unsetenv(name))
	}
	s.filed = nil
	for name, value := range values {
		if _, set := os.LookupEnv(name); !set && name != "" {
			errs, s.filed = append(errs, os.Setenv(name, value)), append(s.filed, name)
		}
	}
	return errors.Join(errs...)
}

// envFolders leaves out a restricted configuration's own, whose author could otherwise redirect the bot's tokens.
func (s *Source) envFolders() []string {
	beside := filepath.Dir(s.Path)
	if s.Restrict == nil {
		return []string{".", beside}
	}
	theirs, errTheirs := os.Stat(beside)
	ours, errOurs := os.Stat(".")
	if errTheirs != nil || errOurs != nil || os.SameFile(theirs, ours) {
		return nil
	}
	return []string{"."}
}

func readEnv(path string) (map[string]string, error) {
	// Python's virtual environments are often folders of this name.
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir() {
		return map[string]string{}, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	values, err := godotenv.Parse(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		// The parser's own message quotes the file, which holds secrets.
		return nil, fmt.Errorf("cannot read %s: each line must be NAME=value or a # comment, with its quotes closed", path)
	}
	return values, nil
}
