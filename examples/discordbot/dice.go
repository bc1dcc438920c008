package main

import (
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/bwmarrin/discordgo"
)

// openDiceBot is the bot as it was before Countersign, and knows nothing of it.
func openDiceBot(session *discordgo.Session) error {
	session.AddHandler(roll)
	if err := session.Open(); err != nil {
		return err
	}
	_, err := session.ApplicationCommandCreate(session.State.User.ID, "", &discordgo.ApplicationCommand{Name: "roll", Description: "Roll a die"})
	return err
}

func roll(session *discordgo.Session, i *discordgo.InteractionCreate) {
	if command, ok := i.Data.(discordgo.ApplicationCommandInteractionData); !ok || command.Name != "roll" {
		return
	}
	err := session.InteractionRespond(i.Interaction, &discordgo.InteractionResponse{
		Type: discordgo.InteractionResponseChannelMessageWithSource,
		Data: &discordgo.InteractionResponseData{Content: fmt.Sprint("You rolled ", rand.N(6)+1)},
	})
	if err != nil {
		log.Print("could not answer /roll")
	}
}
