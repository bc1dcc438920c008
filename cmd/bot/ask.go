package main

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/app"
	"github.com/countersign-bot/countersign/internal/app/ask"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
)

func askCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ask TOOL [field=value ...]",
		Short: "Ask a running bot for a tool, and wait for people to decide",
		Long: "Calls the bot at BOT_URL with BOT_AGENT_TOKEN, and needs no configuration. An interrupt withdraws the request.\n" +
			"It exits 0 for succeeded; 3 for rejected, cancelled, expired or denied; 4 when the wait ends; and 1 for anything else.",
		Example:     `  bot ask release version="$TAG" --wait 30m`,
		Args:        cobra.MinimumNArgs(1),
		Annotations: map[string]string{ownExitCodes: "yes"},
	}
	wait := cmd.Flags().Duration("wait", time.Hour, "how long to wait before withdrawing the request")
	picks := cmd.Flags().StringArray("pick", nil, "answer a menu beforehand, as `LOOKUP=ID`; repeatable")
	asJSON := cmd.Flags().Bool("json", false, "print the outcome as one JSON object")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var outcome ask.Outcome
		if request, err := askRequest(args, *picks, *wait); err != nil {
			outcome = ask.Failed(core.CodeInvalidInput, "bot: "+err.Error())
		} else {
			ctx, stop := untilHangup(cmd.Context())
			defer stop()
			request.Progress = cmd.ErrOrStderr()
			outcome = ask.Run(ctx, request)
		}
		// The code is the outcome's even if nobody reads the output.
		if *asJSON {
			fmt.Fprintf(cmd.OutOrStdout(), "%s\n", jsonvalue.Encode(outcome))
		}
		if outcome.Exit == ask.ExitFailed {
			cmd.PrintErrln(outcome.Text)
		} else if !*asJSON {
			fmt.Fprintln(cmd.OutOrStdout(), outcome.Text)
		}
		return exitCode(outcome.Exit)
	}
	return cmd
}

// askRequest reads no .env: in a pipeline the folder is a checkout, whose author must not choose where the token goes.
func askRequest(args, picks []string, wait time.Duration) (r ask.Request, err error) {
	r = ask.Request{Token: app.Getenv("BOT_AGENT_TOKEN"), Tool: args[0], Typed: map[string]string{}, Picks: map[string][]string{}, Wait: wait, Patience: time.Minute}
	r.URL, err = url.Parse(app.Getenv("BOT_URL"))
	switch {
	case err != nil || r.URL.Host == "" || r.URL.Scheme != "http" && r.URL.Scheme != "https":
		return r, errors.New("set BOT_URL to the address of `bot run --http`, as in https://bot.example.com")
	case r.Token == "" || strings.ContainsFunc(r.Token, unicode.IsControl):
		return r, errors.New("set BOT_AGENT_TOKEN to the token of one of the bot's agents")
	case wait < 0:
		return r, errors.New("--wait cannot be negative")
	case !utf8.ValidString(strings.Join(args, " ") + " " + strings.Join(picks, " ")):
		return r, errors.New("the values must be encoded in UTF-8")
	}
	for _, arg := range args[1:] {
		name, value, named := strings.Cut(arg, "=")
		if !named || name == "" {
			return r, fmt.Errorf("%q is not field=value; put a value that has spaces in quotes", arg)
		}
		if _, twice := r.Typed[name]; twice {
			return r, fmt.Errorf("%q is given twice; write a list with commas", name)
		}
		r.Typed[name] = value
	}
	for _, pick := range picks {
		lookup, id, _ := strings.Cut(pick, "=")
		if lookup == "" || id == "" {
			return r, fmt.Errorf("--pick takes LOOKUP=ID, not %q", pick)
		}
		r.Picks[lookup] = append(r.Picks[lookup], id)
	}
	return r, nil
}
