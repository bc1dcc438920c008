// Package access says who may ask for a tool (ask.go), which rules hold for a request (rules.go),
// who may vote on its card (vote.go) and whom to tell (recipients.go), from the configuration's
// roles, the platforms' groups (roles.go) and their profiles (people.go). Doubt refuses:
// a role that cannot be looked up grants nothing.
package access

import (
	"context"
	"slices"
	"sync"

	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/trace"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// Member is a party whose roles may be asked about.
type Member struct {
	state.Party
	// Groups, if not nil, are all of the party's groups on its own platform.
	Groups []string
}

// Ref is the member's identity.
func (m Member) Ref() catalog.Ref { return catalog.Ref(m.Identity()) }

// AgentPlatform is the platform of an agent that acts for nobody.
const AgentPlatform = "mcp"

// Directory is core.Directory.
type Directory interface {
	InGroup(ctx context.Context, query Membership) (bool, error)
	GroupMembers(ctx context.Context, group string) (users []string, known bool, err error)
}

// Membership has the fields of core.Membership.
type Membership struct {
	Workspace string
	User      string
	Group     string
	Fresh     bool
}

// Platforms are those that this process is connected to. The zero value has none, and is safe for concurrent use.
type Platforms struct{ directories sync.Map }

// Attach adds a platform. Its directory may be nil, and may also be [Profiles].
func (p *Platforms) Attach(name string, directory Directory) { p.directories.Store(name, directory) }

// With is a copy that has a platform too. One that is new to it has no directory, so its groups grant nothing.
func (p *Platforms) With(name string) *Platforms {
	with := &Platforms{}
	with.Attach(name, nil)
	p.directories.Range(func(name, directory any) bool {
		with.directories.Store(name, directory)
		return true
	})
	return with
}

// Attached reports whether a platform was added.
func (p *Platforms) Attached(name string) bool {
	_, attached := p.directories.Load(name)
	return attached
}

// directory may be nil.
func (p *Platforms) directory(name string) Directory {
	found, _ := p.directories.Load(name)
	directory, _ := found.(Directory)
	return directory
}

// profiles may be nil.
func (p *Platforms) profiles(name string) Profiles {
	profiles, _ := p.directory(name).(Profiles)
	return profiles
}

// Freshness is how recent an answer from a platform must be.
type Freshness bool

// A decision needs a Fresh answer. Listing and routing may use a Cached one.
const (
	Fresh  Freshness = true
	Cached Freshness = false
)

// Checker answers for one turn, and asks a platform each question once.
type Checker struct {
	catalog   *catalog.Catalog
	platforms *Platforms
	trace     *trace.Recorder
	roles     map[roleQuery]roleAnswer
	// members holds nil for a group that cannot be listed.
	members map[catalog.Ref]*[]catalog.Ref
}

// New makes a checker that knows nothing yet.
func New(c *catalog.Catalog, platforms *Platforms, recorder *trace.Recorder) *Checker {
	return &Checker{catalog: c, platforms: platforms, trace: recorder, roles: map[roleQuery]roleAnswer{}, members: map[catalog.Ref]*[]catalog.Ref{}}
}

// AgentParty is who an agent is to the roles: the person that it acts for, if any.
func AgentParty(c *catalog.Catalog, name string) (state.Party, error) {
	party := state.Party{Platform: AgentPlatform, User: name, Agent: name}
	agent := c.Agents[name]
	if agent == nil {
		return party, checkAgent(c, name)
	}
	if identities := c.People[agent.ActsFor]; len(identities) > 0 {
		onChannel := slices.IndexFunc(identities, func(id catalog.Ref) bool { return id.Platform() == agent.Channel.Platform() })
		party.Platform, _, party.User = identities[max(onChannel, 0)].Split()
		party.Name = agent.ActsFor
	}
	return party, nil
}

// HookParty is a hook as a requester. Like an agent, it can ask and never decide.
func HookParty(name string) state.Party {
	return state.Party{Platform: catalog.HookPlatform, User: name, Agent: name}
}

// IsHook reports whether a party is from [HookParty].
func IsHook(who state.Party) bool { return who.Platform == catalog.HookPlatform && who.Agent != "" }

// ActsForNobody reports whether a requester is a program with no person behind it.
func ActsForNobody(who state.Party) bool { return who.Platform == AgentPlatform || IsHook(who) }

// checkAgent admits any name where no agent is configured. Such a caller has no channel, so it can only read.
func checkAgent(c *catalog.Catalog, name string) error {
	if name != "" && len(c.Agents) > 0 && c.Agents[name] == nil {
		return refusal.New(refusal.Forbidden, messages.UnknownAgent(name))
	}
	return nil
}
