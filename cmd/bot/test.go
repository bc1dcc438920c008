package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/app/transcript"
)

func testCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "test [FILE...]",
		Short: "Play scripted conversations against a configuration, with no token, model or database",
		Long:  "Plays the conversations in each FILE, or in NAME.test.yaml beside the configuration NAME.yaml.\ndocs/testing.md describes the format.",
	}
	flags := addConfigFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, files []string) error {
		source, err := flags.source()
		if err != nil {
			return err
		}
		if len(files) == 0 {
			files = []string{testFileOf(source.Path)}
		}
		passed, failed := 0, 0
		for _, name := range files {
			file, err := readTranscript(name)
			if err != nil {
				return err
			}
			options := file.ConfigOptions()
			options.Restrict = source.Restrict
			compiled, err := config.Load(source.Path, options)
			if err != nil {
				return err
			}
			failures, err := file.Play(cmd.Context(), compiled, cmd.OutOrStdout())
			if err != nil {
				return err
			}
			passed, failed = passed+len(file.Conversations)-failures, failed+failures
		}
		fmt.Fprintf(cmd.OutOrStdout(), "%d passed, %d failed\n", passed, failed)
		if failed > 0 {
			return errReported
		}
		return nil
	}
	return cmd
}

func testFileOf(configuration string) string {
	extension := filepath.Ext(configuration)
	return strings.TrimSuffix(configuration, extension) + ".test" + cmp.Or(extension, ".yaml")
}

func readTranscript(name string) (*transcript.File, error) {
	source, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no %s: write conversations there as docs/testing.md shows, or name their file", name)
	} else if err != nil {
		return nil, err
	}
	defer source.Close()
	return transcript.Read(name, source)
}
