package main

import (
	"context"

	"github.com/bwmarrin/discordgo"
	"golang.org/x/sync/errgroup"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/adapters/discord"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/config"
)

// runCountersign serves tools.yaml on the host's session until ctx ends.
func runCountersign(ctx context.Context, session *discordgo.Session, store *core.Store) error {
	catalog, err := config.Load("tools.yaml", config.Options{})
	if err != nil {
		return err
	}
	engine, err := core.New(ctx, core.Options{Catalog: catalog, Store: store})
	if err != nil {
		return err
	}
	platform, err := discord.New(discord.Options{Session: session})
	if err != nil {
		return err
	}
	hub, err := adapters.New(engine, adapters.Options{}, platform)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return engine.Run(ctx) })
	group.Go(func() error { return hub.Run(ctx) })
	return group.Wait()
}
