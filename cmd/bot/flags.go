package main

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/app"
)

const defaultConfig = "bot.yaml"

// configFlags are those of every command that loads a configuration.
type configFlags struct {
	path       string
	restricted bool
	allowed    config.Restrictions
}

func addConfigFlags(cmd *cobra.Command) *configFlags {
	f := &configFlags{}
	flags := cmd.Flags()
	flags.StringVarP(&f.path, "config", "c", "", "the configuration `FILE` (default "+defaultConfig+")")
	flags.BoolVar(&f.restricted, "restricted", false, "confine a configuration that others wrote; the --allow flags imply it")
	flags.StringSliceVar(&f.allowed.Origins, "allow-origin", nil, "an `ORIGIN` that a restricted configuration may call; repeatable")
	flags.StringSliceVar(&f.allowed.Variables, "allow-env", nil, "a variable's `NAME` that a restricted configuration may read; repeatable")
	return f
}

func (f *configFlags) source() (*app.Source, error) {
	source := &app.Source{Path: f.path}
	if f.path == "" {
		if _, err := os.Stat(defaultConfig); errors.Is(err, fs.ErrNotExist) {
			return nil, usagef("there is no %s here: name a configuration with -c FILE, or make one with `bot init`", defaultConfig)
		}
		source.Path = defaultConfig
	}
	if f.restricted || f.allowed.Origins != nil || f.allowed.Variables != nil {
		source.Restrict = &f.allowed
	}
	return source, nil
}

// load reads the .env files and compiles the configuration. Lenient makes an unset variable a warning.
func (f *configFlags) load(lenient bool) (*config.Catalog, error) {
	source, err := f.source()
	if err != nil {
		return nil, err
	}
	source.Lenient = lenient
	return loadAdvising(source)
}

// loadAdvising says where variables are set, if unset ones are all that is wrong.
func loadAdvising(source *app.Source) (*config.Catalog, error) {
	compiled, err := source.Load()
	if _, miscompiled := errors.AsType[*config.Error](err); miscompiled && source.Restrict == nil && !source.Lenient {
		if _, still := config.Load(source.Path, config.Options{Lenient: true}); still == nil {
			err = fmt.Errorf("%w\n%s", err, app.VariablesAdvice)
		}
	}
	return compiled, err
}

// addLogFlags sets slog's default logger up before any command runs.
func addLogFlags(root *cobra.Command) {
	level := root.PersistentFlags().String("log-level", "", "debug, info, warn or error (default info for run, error for demo, otherwise warn)")
	format := root.PersistentFlags().String("log-format", "text", "text or json")
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		least := slog.LevelWarn
		switch cmd.Name() {
		case "run":
			least = slog.LevelInfo
		case "demo":
			least = slog.LevelError
		}
		if *level != "" && least.UnmarshalText([]byte(*level)) != nil {
			return usagef("--log-level takes debug, info, warn or error")
		}
		switch options := (&slog.HandlerOptions{Level: least}); *format {
		case "text":
			slog.SetDefault(slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), options)))
		case "json":
			slog.SetDefault(slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), options)))
		default:
			return usagef("--log-format takes text or json")
		}
		return nil
	}
}
