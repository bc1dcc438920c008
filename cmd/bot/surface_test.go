package main

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var update = flag.Bool("update", false, "add new commands and flags to testdata/commands.txt; it never removes one")

func TestCommandLineOnlyGrows(t *testing.T) {
	t.Parallel()
	const listing = "testdata/commands.txt"
	data, err := os.ReadFile(listing)
	must(t, err)
	promised := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' || r == '\r' })
	root := rootCommand()
	root.InitDefaultVersionFlag()
	offered := commandLine(root)
	for _, line := range promised {
		if !slices.Contains(offered, line) {
			t.Errorf("promised, but gone or changed: %s", line)
		}
	}
	added := slices.DeleteFunc(offered, func(line string) bool { return slices.Contains(promised, line) })
	if *update {
		all := slices.Sorted(slices.Values(append(promised, added...)))
		must(t, os.WriteFile(listing, []byte(strings.Join(all, "\n")+"\n"), 0o600))
	} else if len(added) > 0 {
		t.Errorf("these would be promised for good; remove them, or run `go test ./cmd/bot -run OnlyGrows -update`:\n%s", strings.Join(added, "\n"))
	}
}

// commandLine gives a shorthand a line of its own, so that a flag may gain one.
func commandLine(cmd *cobra.Command) []string {
	path := cmd.CommandPath()
	lines := []string{path}
	note := func(f *pflag.Flag) {
		lines = append(lines, fmt.Sprintf("%s --%s %s", path, f.Name, f.Value.Type()))
		if f.Shorthand != "" {
			lines = append(lines, fmt.Sprintf("%s -%s is --%s", path, f.Shorthand, f.Name))
		}
	}
	cmd.LocalFlags().VisitAll(note)
	cmd.InheritedFlags().VisitAll(note)
	for _, sub := range cmd.Commands() {
		lines = append(lines, commandLine(sub)...)
	}
	return lines
}
