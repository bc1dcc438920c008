package playground

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/catalog"
)

const (
	// ownPlatform is for a configuration that names none.
	ownPlatform = "web"
	// visitor is the terminal's first person too. Called You, they would be mistaken for whoever is being played.
	visitor, visitorName = "you", "Guest"
	// directChannel is each person's own conversation with the bot.
	directChannel   = "@direct"
	mostStandIns    = 20
	mostSuggestions = 4
)

// setting is the pretend workspace that a configuration implies. It never changes.
type setting struct {
	Assistant string    `json:"assistant"`
	Notice    string    `json:"notice"`
	Live      bool      `json:"live"`
	HasModel  bool      `json:"hasModel"`
	People    []person  `json:"people"`
	Channels  []channel `json:"channels"`
	// First is the ID of the person to start as.
	First       string   `json:"first"`
	Tools       []tool   `json:"tools"`
	Hooks       []hook   `json:"hooks"`
	Suggestions []string `json:"suggestions"`
	// sensitive are the names of all sensitive arguments.
	sensitive []string
	// takesSecrets means that a message may hold a sensitive value or a token.
	takesSecrets bool
}

type person struct {
	// ID is the identity, PLATFORM:user:USER.
	ID       string   `json:"id"`
	Platform string   `json:"platform"`
	Name     string   `json:"name"`
	Roles    []string `json:"roles"`
	StandIn  bool     `json:"standIn"`
	user     string
	// group is the one that a stand-in is in.
	group string
}

type channel struct {
	ID        string `json:"id"`
	Platform  string `json:"platform"`
	Approvals bool   `json:"approvals"`
}

type tool struct {
	Name        string `json:"name"`
	Title       string `json:"title"`
	Description string `json:"description"`
}

type hook struct {
	Name     string `json:"name"`
	Channel  string `json:"channel"`
	Platform string `json:"platform"`
	asks     bool
}

func newSetting(c *catalog.Catalog, options Options) *setting {
	s := &setting{
		Assistant: cmp.Or(c.Assistant.Name, "Countersign"), Notice: options.Notice, Live: options.Live, HasModel: options.Models.Routing != nil,
		Tools: []tool{}, Hooks: []hook{}, Suggestions: options.Suggestions,
	}
	open, approvals := channelsOf(c)
	for _, name := range slices.Sorted(maps.Keys(c.Hooks)) {
		platform, _, id := c.Hooks[name].Channel.Split()
		open, s.Hooks = append(open, c.Hooks[name].Channel), append(s.Hooks, hook{name, id, platform, c.Hooks[name].Ask != nil})
	}
	members := slices.Concat(inKeyOrder(c.People), inKeyOrder(c.Roles))
	for _, platform := range platformsOf(c.Allow.Channels, slices.Concat(members, open, approvals)) {
		s.addPerson(c, person{Platform: platform, user: visitor})
		for _, member := range members {
			if member.Platform() == platform {
				s.addMember(c, member)
			}
		}
		if len(c.Allow.Channels) == 0 {
			s.addChannels(platform, false, catalog.ChannelRef(platform, "general"))
		}
		s.addChannels(platform, false, c.Allow.Channels...)
		s.addChannels(platform, true, approvals...)
		s.addChannels(platform, false, open...)
	}
	admitted := func(p person) bool { return overlap(p.Roles, c.Allow.Roles) }
	s.First = s.People[max(slices.IndexFunc(s.People, admitted), 0)].ID
	for _, t := range c.Tools {
		if s.sensitive = append(s.sensitive, t.Sensitive...); !t.Routable {
			continue
		}
		s.Tools = append(s.Tools, tool{t.Name, t.Title, t.Description})
		if options.Suggestions == nil && len(s.Suggestions) < mostSuggestions {
			s.Suggestions = append(s.Suggestions, slices.Concat(t.Hints, []string{t.Title})[0])
		}
	}
	s.takesSecrets = len(s.sensitive)+len(c.PersonalAPIs()) > 0
	return s
}

func inKeyOrder(lists map[string][]catalog.Ref) (all []catalog.Ref) {
	for _, key := range slices.Sorted(maps.Keys(lists)) {
		all = append(all, lists[key]...)
	}
	return all
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(item string) bool { return slices.Contains(b, item) })
}

func channelsOf(c *catalog.Catalog) (open, approvals []catalog.Ref) {
	open = slices.Clone(c.Allow.Channels)
	for _, t := range c.Tools {
		open = append(open, t.Allow.Channels...)
		for _, rule := range c.RulesOf(t) {
			if rule.Channel != "" {
				approvals = append(approvals, rule.Channel)
			}
		}
	}
	return open, approvals
}

// platformsOf puts first those where the bot is allowed, and then those named most.
func platformsOf(allowed, named []catalog.Ref) []string {
	weight := map[string]int{}
	for _, ref := range named {
		weight[ref.Platform()]++
	}
	for _, ref := range allowed {
		weight[ref.Platform()] += len(named)
	}
	delete(weight, core.AgentPlatform)
	delete(weight, core.HookPlatform)
	if len(weight) == 0 {
		return []string{ownPlatform}
	}
	return slices.SortedFunc(maps.Keys(weight), func(a, b string) int { return cmp.Or(weight[b]-weight[a], cmp.Compare(a, b)) })
}

// addMember adds a user, or enough stand-ins for a group to meet any quorum.
func (s *setting) addMember(c *catalog.Catalog, member catalog.Ref) {
	platform, kind, id := member.Split()
	if kind == "user" {
		s.addPerson(c, person{Platform: platform, user: id})
		return
	}
	roles := rolesOf(c, member)
	for n := range standInsFor(c, roles) {
		s.addPerson(c, person{
			Platform: platform, user: fmt.Sprintf("%s-%d", id, n+1), group: id,
			Name: fmt.Sprintf("%s %d", roles[0], n+1), Roles: roles, StandIn: true,
		})
	}
}

// standInsFor counts one more where the person who asks must be in the roles too.
func standInsFor(c *catalog.Catalog, roles []string) int {
	voters, askers := 0, 0
	for _, t := range c.Tools {
		if overlap(roles, t.Allow.Roles) || overlap(roles, c.Allow.Roles) {
			askers = 1
		}
		// Each stage takes people of its own.
		byStage, all := map[int]int{}, 0
		for _, rule := range c.RulesOf(t) {
			if overlap(roles, rule.Approvers) || overlap(roles, rule.Escalate.To) {
				byStage[rule.Stage] = max(byStage[rule.Stage], rule.Quorum)
			}
		}
		for _, quorum := range byStage {
			all += quorum
		}
		voters = max(voters, all)
	}
	for _, h := range c.Hooks {
		if overlap(roles, h.Approvers) {
			voters = max(voters, 1)
		}
	}
	return min(max(voters+askers, 1), mostStandIns)
}

func (s *setting) addPerson(c *catalog.Catalog, p person) {
	identity := catalog.UserRef(p.Platform, p.user)
	if _, known := s.person(string(identity)); known {
		return
	}
	name := cmp.Or(p.Name, c.PersonOf[identity], p.user)
	if name == visitor {
		name = visitorName
	}
	initial, size := utf8.DecodeRuneInString(name)
	p.ID, p.Name = string(identity), string(unicode.ToUpper(initial))+name[size:]
	if !p.StandIn {
		p.Roles = rolesOf(c, append([]catalog.Ref{identity}, c.People[c.PersonOf[identity]]...)...)
	}
	s.People = append(s.People, p)
}

func rolesOf(c *catalog.Catalog, members ...catalog.Ref) []string {
	roles := []string{}
	for _, role := range slices.Sorted(maps.Keys(c.Roles)) {
		if slices.ContainsFunc(members, func(member catalog.Ref) bool { return slices.Contains(c.Roles[role], member) }) {
			roles = append(roles, role)
		}
	}
	return roles
}

func (s *setting) addChannels(platform string, approvals bool, refs ...catalog.Ref) {
	for _, ref := range refs {
		if on, _, id := ref.Split(); on == platform && !s.hasChannel(platform, id) {
			s.Channels = append(s.Channels, channel{ID: id, Platform: platform, Approvals: approvals})
		}
	}
}

func (s *setting) hasChannel(platform, id string) bool {
	return id == directChannel || slices.ContainsFunc(s.Channels, func(c channel) bool { return c.Platform == platform && c.ID == id })
}

func (s *setting) person(id string) (person, bool) {
	if at := slices.IndexFunc(s.People, func(p person) bool { return p.ID == id }); at >= 0 {
		return s.People[at], true
	}
	return person{}, false
}

// place gives each person's direct conversation an id of its own, as a real platform does.
func (p person) place(channel string) string {
	if channel == directChannel {
		return directChannel + ":" + p.user
	}
	return channel
}

// directUser is the inverse of place.
func directUser(place string) (user string, direct bool) {
	return strings.CutPrefix(place, directChannel+":")
}
