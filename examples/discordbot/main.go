// Discordbot is a Discord bot with a command of its own, /roll, that also runs
// Countersign on its session.
//
//	DISCORD_TOKEN=… DATABASE_URL=postgres://… GAME_URL=https://… go run .
package main

import (
	"context"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/bwmarrin/discordgo"

	"github.com/countersign-bot/countersign/store/postgres"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	store, err := postgres.Open(ctx, os.Getenv("DATABASE_URL"), postgres.Options{})
	if err != nil {
		return err
	}
	defer store.Close()

	session, err := discordgo.New("Bot " + os.Getenv("DISCORD_TOKEN"))
	if err != nil {
		return err
	}
	if err := openDiceBot(session); err != nil {
		return err
	}
	defer session.Close()
	return runCountersign(ctx, session, store)
}
