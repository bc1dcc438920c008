// Package doctor checks everything that a bot needs in order to run, and says how to mend what is wrong.
// It sends no request to an API and changes no table.
package doctor

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/app"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/redact"
)

const checkTimeout = time.Minute

// Finding is the result of one check.
type Finding = adapters.Finding

// Section is the findings on one topic.
type Section struct {
	Title    string
	Findings []Finding
}

// Run makes every check. It sends no request to an API and changes no table, but makes one small call to each model, and fetches each OAuth2 token.
func Run(ctx context.Context, source app.Source) []Section {
	compiled, findings := checkConfiguration(source)
	sections := []Section{{"Configuration", findings}}
	if compiled == nil {
		return sections
	}
	checks := []struct {
		title string
		run   func(context.Context, *config.Catalog) []Finding
	}{{"Keys", checkKeys}, {"Database", checkDatabase}, {"Platforms", checkPlatforms}, {"Models", checkModels}, {"APIs", checkAPIs}}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	found := make([]Section, len(checks))
	var running sync.WaitGroup
	for i, check := range checks {
		running.Go(func() {
			found[i] = Section{check.title, redacted(check.run(ctx, compiled), app.Declared(compiled).Secrets)}
		})
	}
	running.Wait()
	return append(sections, found...)
}

func redacted(findings []Finding, secrets []string) []Finding {
	for i := range findings {
		findings[i].Problem = redact.Text(findings[i].Problem, secrets)
	}
	return findings
}

// checkConfiguration also returns a catalog where only variables are missing, so that the other checks can go on.
func checkConfiguration(source app.Source) (*config.Catalog, []Finding) {
	compiled, err := source.Load()
	wrong, miscompiled := errors.AsType[*config.Error](err)
	switch {
	case err == nil:
		findings := []Finding{{Subject: source.Path}}
		for _, warning := range compiled.Warnings() {
			findings = append(findings, Finding{Subject: source.Path, Problem: warning.String(), Warning: true})
		}
		return compiled, findings
	case !miscompiled:
		return nil, []Finding{{Subject: source.Path, Problem: err.Error()}}
	}
	source.Lenient = true
	advice := app.VariablesAdvice
	if compiled, err = source.Load(); err != nil {
		advice = "Mend these first: the other checks need a valid configuration."
	}
	return compiled, []Finding{{Subject: source.Path, Problem: wrong.Error(), Advice: advice}}
}

func checkKeys(_ context.Context, compiled *config.Catalog) []Finding {
	const name, advice = "BOT_CREDENTIAL_KEYS", "Set it to a key from `openssl rand -base64 32`, and keep a copy."
	switch keys, err := keyring.Parse(app.Getenv(name)); {
	case err != nil:
		return []Finding{{Subject: name, Problem: err.Error(), Advice: advice}}
	case keys.Encrypts():
		return []Finding{{Subject: name}}
	case app.Declared(compiled).WhatNeedsKeys() != "":
		return []Finding{{Subject: name, Problem: "It is not set, and personal tokens or sensitive arguments need it.", Advice: advice}}
	}
	return []Finding{{Subject: name + " is not set, and this configuration does not need it"}}
}

func checkPlatforms(ctx context.Context, compiled *config.Catalog) []Finding {
	var findings []Finding
	platforms, err := app.PlatformsFromEnv()
	switch {
	case err != nil:
		findings = append(findings, Finding{Subject: "tokens", Problem: err.Error(), Advice: "docs/slack.md and docs/discord.md say where each token comes from."})
	case app.Getenv("BOT_HTTP_TOKEN") != "":
		findings = append(findings, Finding{Subject: "BOT_HTTP_TOKEN is set, so `bot run --http ADDR` serves the HTTP API"})
	case len(platforms.All) == 0:
		findings = append(findings, Finding{
			Subject: "tokens", Problem: "No platform is set up, so only `bot chat` can reach this bot.", Warning: true,
			Advice: "Set SLACK_BOT_TOKEN with SLACK_APP_TOKEN, DISCORD_TOKEN, or BOT_HTTP_TOKEN.",
		})
	}
	for _, name := range slices.Sorted(maps.Keys(app.Declared(compiled).Hooks)) {
		subject := "`bot run --http ADDR` takes events at /hooks/" + name + " (no event was sent)"
		if app.Declared(compiled).Hooks[name].Off {
			subject = "the hook " + name + " is off, because its secret is not set"
		}
		findings = append(findings, Finding{Subject: subject})
	}
	checkups := checkupsOf(app.Declared(compiled))
	if app.Getenv("BOT_HTTP_TOKEN") != "" {
		delete(checkups, "http")
	}
	for _, platform := range platforms.All {
		name := platform.Traits().Name
		findings = append(findings, diagnose(ctx, name, platform, checkups[name])...)
		delete(checkups, name)
	}
	for _, name := range slices.Sorted(maps.Keys(checkups)) {
		if len(checkups[name].Channels) > 0 {
			findings = append(findings, Finding{
				Subject: name, Problem: "Cards go to a channel there, but its tokens are not set.", Warning: true,
				Advice: "Set them here or on another replica, or nobody will see those cards.",
			})
		}
	}
	return findings
}

func diagnose(ctx context.Context, name string, platform adapters.Platform, checkup adapters.Checkup) []Finding {
	diagnoser, ok := platform.(adapters.Diagnoser)
	if !ok {
		return []Finding{{Subject: name, Problem: "This platform cannot check its own set-up.", Warning: true}}
	}
	findings := diagnoser.Diagnose(ctx, checkup)
	for i := range findings {
		findings[i].Subject = name + ": " + findings[i].Subject
	}
	return findings
}

// checkupsOf gathers each platform's groups, and the channels that cards and events go to.
func checkupsOf(declared *catalog.Catalog) map[string]adapters.Checkup {
	var refs []catalog.Ref
	for _, members := range declared.Roles {
		refs = append(refs, members...)
	}
	for _, agent := range declared.Agents {
		refs = append(refs, agent.Channel)
	}
	for _, hook := range declared.Hooks {
		if !hook.Off {
			refs = append(refs, hook.Channel)
		}
	}
	for _, tool := range declared.Tools {
		for _, rule := range declared.RulesOf(tool) {
			refs = append(refs, rule.Channel)
		}
	}
	slices.Sort(refs)
	checkups := map[string]adapters.Checkup{}
	for _, ref := range slices.Compact(refs) {
		platform, kind, id := ref.Split()
		checkup := checkups[platform]
		switch kind {
		case "channel":
			checkup.Channels = append(checkup.Channels, id)
		case "group", "role":
			checkup.Groups = append(checkup.Groups, id)
		}
		checkups[platform] = checkup
	}
	return checkups
}
