package main

import (
	_ "embed" // For the starter files.
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/keyring"
)

var (
	//go:embed starter/bot.yaml
	starterConfig string
	//go:embed starter/bot.test.yaml
	starterTest string
	//go:embed starter/env
	starterEnv string
)

func initCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init [FOLDER]",
		Short: "Write a starter configuration, without overwriting anything",
		Args:  cobra.MaximumNArgs(1),
	}
	name := cmd.Flags().StringP("config", "c", defaultConfig, "the configuration `FILE` to write")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return writeStarter(cmd, filepath.Join(append(args, *name)...))
	}
	return cmd
}

func writeStarter(cmd *cobra.Command, path string) error {
	folder, out := filepath.Dir(path), cmd.OutOrStdout()
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	example := filepath.Join(folder, ".env.example")
	for _, file := range []struct {
		path, text string
		mode       fs.FileMode
	}{
		{path, starterConfig, 0o644},
		{testFileOf(path), starterTest, 0o644},
		{example, strings.Replace(starterEnv, "NEW_KEY", keyring.Generate(), 1), 0o600},
		{filepath.Join(folder, "bot.schema.json"), string(config.JSONSchema()), 0o644},
	} {
		switch err := create(file.path, file.text, file.mode); {
		case err == nil:
			fmt.Fprintln(out, "Wrote", file.path)
		case !errors.Is(err, fs.ErrExist):
			return err
		case file.path == path:
			return fmt.Errorf("%s already exists, so nothing was written", path)
		default:
			fmt.Fprintln(out, "Kept the existing", file.path)
		}
	}
	_, err := fmt.Fprintf(out, "\nNext:\n  1. Describe your API in %[1]s, and run: bot check -c %[1]s\n"+
		"  2. Copy %[2]s to %[3]s, and fill it in.\n  3. Try it: bot chat -c %[1]s\n"+
		"  4. Keep it working: bot test -c %[1]s\n", path, example, filepath.Join(folder, ".env"))
	return err
}

func create(path, text string, mode fs.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
