package discordstandin

import (
	"cmp"
	"regexp"
	"slices"
)

const (
	optionSubcommand = 1
	optionString     = 3
)

// Command is a slash command, or one of its subcommands or options.
type Command struct {
	ID           string    `json:"id,omitempty"`
	Type         int       `json:"type,omitempty"`
	Name         string    `json:"name"`
	Description  string    `json:"description"`
	Required     bool      `json:"required,omitempty"`
	Autocomplete bool      `json:"autocomplete,omitempty"`
	Options      []Command `json:"options,omitempty"`
	Installs     []int     `json:"integration_types,omitempty"`
	Contexts     []int     `json:"contexts,omitempty"`
}

// Commands lists the application's global commands.
func (s *Server) Commands() []Command {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.commands)
}

// addCommand replaces only the command of the same name.
func (s *Server) addCommand(c call) (any, *refusal) {
	var command Command
	if refused := cmp.Or(c.decode(&command), checkCommand(command)); refused != nil {
		return nil, refused
	}
	command.ID = s.newID()
	s.commands = append(slices.DeleteFunc(s.commands, named(command.Name)), command)
	return command, nil
}

func (s *Server) setCommands(c call) (any, *refusal) {
	var commands []Command
	if refused := cmp.Or(c.decode(&commands), counted("commands", len(commands), 0, 100), each(commands, checkCommand)); refused != nil {
		return nil, refused
	}
	for i := range commands {
		commands[i].ID = s.newID()
	}
	s.commands = commands
	return commands, nil
}

func named(name string) func(Command) bool { return func(c Command) bool { return c.Name == name } }

var commandName = regexp.MustCompile(`^[-_\p{Ll}\p{Lo}\p{N}]{1,32}$`)

func checkCommand(c Command) *refusal {
	if !commandName.MatchString(c.Name) {
		return invalid("%q cannot name a command or an option", c.Name)
	}
	for i := 1; i < len(c.Options); i++ {
		if c.Options[i].Required && !c.Options[i-1].Required {
			return invalid("required options must come first")
		}
	}
	unique := distinct("option")
	return cmp.Or(
		sized("a description", c.Description, 1, 100),
		counted("options", len(c.Options), 0, 25),
		each(c.Options, func(option Command) *refusal { return cmp.Or(unique(option.Name), checkCommand(option)) }),
	)
}
