package adapters

import (
	"strings"

	"github.com/countersign-bot/countersign/core"
)

// commandHelp follows the engine's help, which knows nothing of slash commands.
func (l layout) commandHelp(slashCommand string, personalAPIs []string) core.Part {
	var lines []string
	for _, command := range commandsIn(l.language) {
		if command.Argument == apiField && len(personalAPIs) == 0 {
			continue
		}
		usage := strings.TrimSpace(slashCommand + " " + command.Name + " " + strings.ToUpper(command.Argument))
		lines = append(lines, usage+": "+command.Description)
	}
	return core.Part{Kind: core.PartText, Text: strings.Join(lines, "\n")}
}
