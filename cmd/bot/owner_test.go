package main

import (
	"net/http"
	"testing"

	"github.com/countersign-bot/countersign/internal/app/shop"
	"github.com/countersign-bot/countersign/internal/keyring"
)

func TestAnotherNameIsRefusedUntilTheDatabaseIsRenamed(t *testing.T) {
	t.Parallel()
	p := shopPlace(t, shop.New(shopToken))
	first := p.run()
	card := first.card("dana", "5")
	first.stop()

	p.write("bot.yaml", sampleShop(t)+"\nname: shop\n")
	_, said := p.bot(1, "run", "--http", "127.0.0.1:0")
	contains(t, said, `"default"`, `"shop"`, "--rename")
	p.bot(2, "migrate", "--rename", "no good")
	p.bot(0, "migrate", "--rename", "shop")
	contains(t, p.run().call(http.StatusOK, "POST", "/v1/confirm", press("dana", card)), `"completed"`)
}

func TestLostKeyIsRefusedUntilItIsForgotten(t *testing.T) {
	t.Parallel()
	p := shopPlace(t, shop.New(shopToken))
	p.write(".env", "BOT_CREDENTIAL_KEYS="+keyring.Generate())
	p.run().stop()

	p.write(".env", "BOT_CREDENTIAL_KEYS="+keyring.Generate())
	_, said := p.bot(1, "run", "--http", "127.0.0.1:0")
	contains(t, said, "BOT_CREDENTIAL_KEYS", "--forget-keys")
	p.bot(0, "migrate", "--forget-keys")
	p.run().card("dana", "5")
}

func TestRestoredCommandStopsPendingCards(t *testing.T) {
	t.Parallel()
	p := shopPlace(t, shop.New(shopToken))
	bot := p.run()
	card := bot.card("dana", "5")
	p.bot(0, "restored")
	contains(t, bot.call(http.StatusOK, "POST", "/v1/confirm", press("dana", card)), `"needs_confirmation"`, "may have been sent already")
}
