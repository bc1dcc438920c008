package main

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/adapters/mcp"
	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/app"
)

func mcpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Offer the tools to an agent over standard input and output",
		Long: "Speaks the Model Context Protocol. The agent's writes wait for approval in its channel, which\n" +
			"this process serves if the platform's tokens are set, or else a `bot run` on the same database.",
		Args: cobra.NoArgs,
	}
	flags := addConfigFlags(cmd)
	name := cmd.Flags().String("agent", "", "which of the configuration's agents is calling (default: the only one)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		compiled, err := flags.load(false)
		if err != nil {
			return err
		}
		agent, err := chooseAgent(compiled, *name)
		if err != nil {
			return err
		}
		platforms, err := app.PlatformsFromEnv()
		if err != nil {
			return err
		}
		ctx, stop := untilHangup(cmd.Context())
		defer stop()
		a, err := app.Open(ctx, app.Options{Catalog: compiled, Storage: app.DurableOrMemory, NoModels: true})
		if err != nil {
			return untilStopped(ctx, err)
		}
		err = a.WithBackground(ctx, func(ctx context.Context) error { return serveAgent(ctx, a, agent, platforms) })
		return errors.Join(untilStopped(ctx, err), a.Close())
	}
	return cmd
}

func chooseAgent(compiled *config.Catalog, name string) (string, error) {
	names := slices.Sorted(maps.Keys(app.Declared(compiled).Agents))
	switch {
	case slices.Contains(names, name):
		return name, nil
	case len(names) == 0 && name == "":
		return "agent", nil
	case len(names) == 0:
		return "", usagef("the configuration has no agents, so leave --agent out")
	case len(names) == 1 && name == "":
		return names[0], nil
	}
	return "", usagef("--agent must be one of %s", strings.Join(names, ", "))
}

func serveAgent(ctx context.Context, a *app.App, agent string, platforms app.Platforms) error {
	hub, err := adapters.New(a.Engine, adapters.Options{}, platforms.All...)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return hub.Run(ctx) })
	group.Go(func() error {
		defer stop()
		return mcp.Serve(ctx, a.Engine, agent, os.Stdin, os.Stdout, mcp.Options{})
	})
	return group.Wait()
}
