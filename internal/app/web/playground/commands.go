package playground

import (
	"regexp"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/adapters"
)

// commandWord leaves a path such as /var/log to be a message.
var commandWord = regexp.MustCompile(`^/[A-Za-z]+(?:\s+|$)`)

// commandOf splits a line that starts with a slash and a word. The terminal's way to write one
// of the bot's commands, such as /help, becomes the chat's.
func commandOf(text string) (command, rest string) {
	text = strings.TrimSpace(text)
	start := commandWord.FindString(text)
	command = strings.ToLower(strings.TrimSpace(start))
	if slices.ContainsFunc(adapters.Commands(), func(c adapters.Command) bool { return "/"+c.Name == command }) {
		return slashCommand, text[1:]
	}
	return command, text[len(start):]
}

func notACommand(command string) string {
	return command + " is no command here, so nothing was sent. A card has buttons, /as NAME changes who you are, and /help lists the rest. " +
		"To send this as a message, put /ask before it."
}
