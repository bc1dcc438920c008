package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"gopkg.in/yaml.v3"

	"github.com/countersign-bot/countersign/internal/messages"
)

func messagesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "messages [LANGUAGE]",
		Short: "Print the bot's own sentences, as a file for assistant.messages",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			language := messages.BuiltIn().Named(append(args, "en")[0])
			if language == nil {
				return fmt.Errorf("%s is not built in: start from en, de or ar", args[0])
			}
			type file struct {
				Words     map[messages.Control][]string `yaml:"words"`
				Sentences map[string]messages.Forms     `yaml:",inline"`
			}
			all := file{map[messages.Control][]string{}, language.Sentences()}
			for control, phrases := range messages.Controls[language.Tag()] {
				all.Words[control] = strings.Split(phrases, "|")
			}
			encoder := yaml.NewEncoder(cmd.OutOrStdout())
			encoder.SetIndent(2)
			return encoder.Encode(map[string]file{language.Tag(): all})
		},
	}
}
