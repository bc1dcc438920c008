package core

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/digest"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/internal/visible"
)

const maxIDBytes = 512

// member is a party whose roles may be asked about.
type member struct {
	state.Party
	// groups, if not nil, are all of the party's groups on its own platform.
	groups []string
}

// identify checks the caller and works out who they are to the catalog.
func (c *call) identify() *refusal {
	caller := c.caller
	if caller.Platform == "" || strings.Contains(caller.Platform, ":") || caller.User == "" {
		return refuse(CodeInvalidInput, "The call must say which user makes it, and on which platform.")
	}
	for _, id := range []string{caller.Platform, caller.User, caller.Name, caller.Workspace, caller.Channel, caller.Thread, caller.RequestID} {
		if len(id) > maxIDBytes || !storable(id) {
			return refuse(CodeInvalidInput, "Names and ids must be text of at most %d bytes.", maxIDBytes)
		}
	}
	c.party = state.Party{
		Platform: caller.Platform, User: caller.User, Name: caller.Name, External: caller.External,
		Workspace: caller.Workspace, Channel: caller.Channel, Thread: caller.Thread,
	}
	c.receipt = receiptKey(caller)
	if caller.Platform != AgentPlatform {
		return nil
	}
	agent := c.catalog.Agents[caller.User]
	c.party = state.Party{Platform: AgentPlatform, User: caller.User, Agent: caller.User}
	if agent == nil {
		return c.checkAgent(caller.User)
	}
	if identities := c.catalog.People[agent.ActsFor]; len(identities) > 0 {
		onChannel := slices.IndexFunc(identities, func(id catalog.Ref) bool { return id.Platform() == agent.Channel.Platform() })
		c.party.Platform, _, c.party.User = identities[max(onChannel, 0)].Split()
		c.party.Name = agent.ActsFor
	}
	return nil
}

// checkAgent admits any name where no agent is configured. Such a caller has no channel, so it can only read.
func (s *setup) checkAgent(name string) *refusal {
	if len(s.catalog.Agents) > 0 && s.catalog.Agents[name] == nil {
		return refuse(CodeForbidden, "The agent %s is not in the configuration.", name)
	}
	return nil
}

func storable(text string) bool { return utf8.ValidString(text) && !strings.ContainsRune(text, 0) }

func (c *call) asMember() member {
	if c.party.Agent != "" {
		return member{Party: c.party}
	}
	return member{c.party, c.caller.Groups}
}

func sessionOf(caller Caller) state.SessionID {
	return state.SessionID(digest.Of(caller.Platform, caller.User, caller.Workspace, caller.Channel, caller.Thread))
}

// identities are all of a party's accounts, its own first.
func (s *setup) identities(party state.Party) []catalog.Ref {
	own := catalog.Ref(party.Identity())
	linked := slices.Clone(s.catalog.People[s.catalog.PersonOf[own]])
	return append([]catalog.Ref{own}, slices.DeleteFunc(linked, func(id catalog.Ref) bool { return id == own })...)
}

// personKey is the same for all of one person's accounts.
func (s *setup) personKey(identity catalog.Ref) string {
	if name, linked := s.catalog.PersonOf[identity]; linked {
		return "person " + name
	}
	return string(identity)
}

func (s *setup) samePerson(a, b state.Party) bool {
	return s.personKey(catalog.Ref(a.Identity())) == s.personKey(catalog.Ref(b.Identity()))
}

// hasAccountOn reports whether the person behind an identity can act on a platform.
func (s *setup) hasAccountOn(identity catalog.Ref, platform string) bool {
	on := func(id catalog.Ref) bool { return id.Platform() == platform }
	return on(identity) || slices.ContainsFunc(s.catalog.People[s.catalog.PersonOf[identity]], on)
}

func personOf(party state.Party) Person {
	return Person{Platform: party.Platform, User: party.User, Name: nameOf(party)}
}

func nameOf(party state.Party) string { return visible.Text(cmp.Or(party.Name, party.User)) }

func userOf(party state.Party) expr.User {
	return expr.User{ID: party.User, Name: cmp.Or(party.Name, party.User), Platform: party.Platform}
}

func placeOf(party state.Party) state.Place {
	return state.Place{Platform: party.Platform, Workspace: party.Workspace, Channel: party.Channel, Thread: party.Thread}
}
