package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/app"
	"github.com/countersign-bot/countersign/internal/backend"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/policy"
	"github.com/countersign-bot/countersign/internal/suggest"
	"github.com/countersign-bot/countersign/internal/visible"
	"github.com/countersign-bot/countersign/store/memory"
)

func policyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "policy [TOOL]",
		Short: "Show who may ask and who must approve, or explain one request",
		Long: "Show who may ask for each tool, and who must approve it. With a tool and --as, say which rules hold for\n" +
			"that request, and why. It makes the tool's lookups if their API's secrets are set. It sends no write and needs no database.",
		Example: `  bot policy refund_order --as dana --args '{"amount": 600}' --at 2027-12-31T23:00:00Z`,
		Args:    cobra.MaximumNArgs(1),
	}
	var q policy.Question
	var person string
	at := time.Now()
	source, flags := addConfigFlags(cmd), cmd.Flags()
	asJSON := flags.Bool("json", false, "print JSON, for programs")
	flags.StringVar(&person, "as", "", "the `PERSON` who asks: a name or an address under people, an identity, or NAME for http:user:NAME")
	flags.Func("args", "the arguments, as a `JSON` object", objectInto(&q.Args))
	flags.Func("at", "the `TIME` of the request: a date in UTC or an RFC 3339 time (default now)", func(text string) (err error) {
		if at, err = readTime(text); err != nil {
			return usagef("it takes a date (2027-01-31) or a time with its zone (2027-01-31T09:00:00Z)")
		}
		return nil
	})
	flags.StringVar(&q.Channel, "in", "", "the `ID` of the channel in which they ask")
	flags.StringSliceVar(&q.Groups, "groups", nil, "the `IDS` of all their Slack groups or Discord roles")
	flags.Func("context", "the host's context, as a `JSON` object", objectInto(&q.Context))
	flags.Func("needs", "each lookup's answer, as a `JSON` object, so that none is made", objectInto(&q.Needs))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if slices.ContainsFunc([]string{"as", "args", "at", "in", "groups", "context", "needs"}, flags.Changed) && (len(args) == 0 || person == "") {
			return usagef("to explain a request, name a tool and give --as PERSON")
		}
		compiled, err := source.load(true)
		if err != nil {
			return err
		}
		c := app.Declared(compiled)
		tools := c.Tools
		if len(args) > 0 {
			if q.Tool, tools = args[0], []*catalog.Tool{c.ToolByName[args[0]]}; tools[0] == nil {
				return usagef("there is no tool %q%s", q.Tool, suggest.Hint(q.Tool, slices.Sorted(maps.Keys(c.ToolByName))))
			}
		}
		if person == "" {
			return printPolicies(cmd.OutOrStdout(), c, tools, *asJSON)
		}
		if q.Person, err = identityOf(c, person); err != nil {
			return err
		}
		answer, err := explain(cmd.Context(), compiled, q, at)
		if err != nil {
			return err
		}
		answer.Covers = policy.Describe(c, tools[0]).Covers
		return printAnswer(cmd.OutOrStdout(), answer, *asJSON)
	}
	return cmd
}

func objectInto(target *map[string]any) func(string) error {
	return func(text string) error {
		if jsonvalue.Unmarshal([]byte(text), target) != nil || *target == nil {
			return usagef(`it takes a JSON object, such as '{"amount": 600}'`)
		}
		return nil
	}
}

func identityOf(c *catalog.Catalog, person string) (catalog.Ref, error) {
	address, isAddress := catalog.EmailAddress(strings.TrimPrefix(person, "email:"))
	switch accounts := c.People[cmp.Or(c.PersonAt[address], person)]; {
	case len(accounts) > 0:
		return accounts[0], nil
	case c.Agents[person] != nil:
		return catalog.UserRef(core.AgentPlatform, person), nil
	case catalog.Ref(person).IsUser():
		return catalog.Ref(person), nil
	case isAddress || strings.Contains(person, ":"):
		return "", usagef("--as %s is nobody under people, and no identity such as slack:user:U01", person)
	}
	return catalog.UserRef("http", person), nil
}

// explain asks an engine whose clock stands at the time of the request.
func explain(ctx context.Context, compiled *config.Catalog, q policy.Question, at time.Time) (policy.Answer, error) {
	engine, err := core.New(ctx, core.Options{
		Catalog: compiled, Store: memory.New(memory.Options{Now: func() time.Time { return at }}), CredentialKeys: keyring.Generate(),
	})
	if err != nil {
		return policy.Answer{}, err
	}
	return backend.Of(engine).Explain(ctx, q)
}

func printPolicies(out io.Writer, c *catalog.Catalog, tools []*catalog.Tool, asJSON bool) error {
	var all struct {
		Tools  []policy.Tool  `json:"tools"`
		Agents []policy.Agent `json:"agents,omitempty"`
	}
	all.Tools, all.Agents = []policy.Tool{}, policy.DescribeAgents(c)
	var lines []string
	for _, tool := range tools {
		described := policy.Describe(c, tool)
		all.Tools, lines = append(all.Tools, described), append(lines, fmt.Sprintf("%s (%s)", tool.Name, described.Effect))
		var approve []string
		for _, rule := range described.Rules {
			approve = append(approve, rule.Line())
		}
		lines = slices.Concat(lines, labelled("ask", described.WhoMayAskForAll()...), labelled("approve", append(approve, described.Fallback())...),
			labelled("override", described.WhoMayOverride()), coveredLines(described.Covers), labelled("on failure", string(described.OnFailure)), []string{""})
	}
	for _, agent := range all.Agents {
		lines = slices.Concat(lines, []string{"agent " + agent.Name}, labelled("acts for", agent.ActsFor), labelled("needs", agent.Demand()), []string{""})
	}
	return printEither(out, asJSON, all, lines)
}

func printAnswer(out io.Writer, answer policy.Answer, asJSON bool) error {
	lines := []string{fmt.Sprintf("%s, asked by %s at %s", answer.Tool, answer.Person, answer.At.Format(time.RFC3339))}
	for _, rule := range answer.Rules {
		verdict := "cannot tell"
		if rule.Holds != nil && *rule.Holds {
			verdict = "holds"
		} else if rule.Holds != nil {
			verdict = "does not hold"
		}
		lines = append(lines, labelled(verdict, slices.Concat([]string{rule.Line()}, rule.Inputs, []string{rule.Problem})...)...)
	}
	lines = append(lines, coveredLines(answer.Covers)...)
	lines = append(lines, "", map[policy.Decision]string{
		policy.Runs: "It is a read, and runs with no approval.", policy.NeedsApproval: "It needs approval by " + strings.Join(answer.Waiting, ", ") + ".",
		policy.Denied: "It is denied: ", policy.Refused: "It is refused: ", policy.Undecided: "What it needs cannot be told: ",
	}[answer.Decision]+answer.Reason)
	if len(answer.Override) > 0 {
		lines = append(lines, "Someone in "+strings.Join(answer.Override, " or ")+" may override the tool's own rules.")
	}
	return printEither(out, asJSON, answer, lines)
}

func coveredLines(covers []policy.Covered) (lines []string) {
	for _, covered := range covers {
		own := []string{covered.Heading()}
		for _, demand := range covered.Demands() {
			own = append(own, "  "+demand)
		}
		lines = append(lines, labelled(covered.Kind(), own...)...)
	}
	return lines
}

// labelled leaves out the empty lines, and puts the label before the first of the rest.
func labelled(label string, lines ...string) (indented []string) {
	for _, line := range lines {
		if line != "" {
			indented, label = append(indented, fmt.Sprintf("  %-14s %s", label, line)), ""
		}
	}
	return indented
}

func printEither[T any](out io.Writer, asJSON bool, value T, lines []string) error {
	if asJSON {
		encoder := json.NewEncoder(out)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	}
	_, err := fmt.Fprintln(out, visible.Text(strings.TrimSpace(strings.Join(lines, "\n"))))
	return err
}
