package config

import (
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/countersign-bot/countersign/internal/catalog"
)

// platformKinds are the kinds that each built-in chat platform has. Any other platform may have all of them.
var platformKinds = map[string][]string{
	"slack":   {"user", "group", "channel"},
	"discord": {"user", "role", "channel"},
	"http":    {"user", "channel"},
}

var platformName = regexp.MustCompile(`^[a-z][a-z0-9_-]*$`)

// misspeltPlatform returns the built-in platform that is one slip away from name, or "".
// It is stricter than other suggestions, because "lark" is a platform and not a slip for "slack".
func misspeltPlatform(name string) string {
	name = strings.ToLower(name)
	letters := func(word string) []rune { return slices.Sorted(slices.Values([]rune(word))) }
	for known := range platformKinds {
		if levenshtein.ComputeDistance(name, known) <= 1 || slices.Equal(letters(name), letters(known)) {
			return known
		}
	}
	return ""
}

// ref reads PLATFORM:KIND:ID with one of the kinds. It returns "" for anything else.
func (c *compiler) ref(n *node, kinds ...string) catalog.Ref {
	if n == nil {
		return ""
	}
	ref := catalog.Ref(strings.TrimSpace(n.text))
	platform, kind, id := ref.Split()
	own, builtIn := platformKinds[platform]
	fitting := slices.DeleteFunc(slices.Clone(kinds), func(k string) bool { return builtIn && !slices.Contains(own, k) })
	switch meant := misspeltPlatform(platform); {
	case c.out.People[string(ref)] != nil && kinds[0] == "user":
		c.fail(n.position, "write an identity of %s here, such as %s; it stands for all of them", ref, c.out.People[string(ref)][0])
	case id == "":
		c.fail(n.position, "%q must be written PLATFORM:KIND:ID, as in slack:%s:ID", n.text, kinds[0])
	case !builtIn && meant != "":
		c.fail(n.position, "unknown platform %q; did you mean %q?", platform, meant)
	case !platformName.MatchString(platform):
		c.fail(n.position, "a platform's name is one word in lower case, not %q", platform)
	case !slices.Contains(fitting, kind):
		c.fail(n.within(len(platform)+1), "on %s the kind here must be %s, not %q", platform, alternatives(fitting), kind)
	case (platform == "slack" || platform == "discord") && strings.ContainsAny(id, "#@<>, "):
		c.fail(n.within(len(platform)+len(kind)+2), "%q is not an id; copy the %s's id from the platform, and write one in each entry", id, kind)
	default:
		return ref
	}
	return ""
}

func (c *compiler) people(people []pair) {
	for _, p := range people {
		name := p.key.text
		c.out.People[name] = nil
		for _, n := range c.list(p.value, "a person's identities") {
			if address, isAddress := strings.CutPrefix(strings.TrimSpace(n.text), "email:"); isAddress && !strings.HasPrefix(address, "user:") {
				c.emailAddress(n, name, address)
				continue
			}
			switch ref := c.ref(n, "user"); c.out.PersonOf[ref] {
			case name:
			case "":
				if ref != "" {
					c.out.PersonOf[ref] = name
					c.out.People[name] = append(c.out.People[name], ref)
				}
			default:
				c.fail(n.position, "%s already belongs to %s", ref, c.out.PersonOf[ref])
			}
		}
	}
}

func (c *compiler) emailAddress(n *node, person, written string) {
	switch address, valid := catalog.EmailAddress(written); {
	case !valid:
		c.fail(n.position, "%q is no address; write one as in email:dana@example.com", written)
	case c.out.PersonAt[address] == "":
		c.out.PersonAt[address], c.out.Addresses[person] = person, append(c.out.Addresses[person], address)
	case c.out.PersonAt[address] != person:
		c.fail(n.position, "%s already belongs to %s", address, c.out.PersonAt[address])
	}
}

func (c *compiler) roles(roles []pair) {
	for _, p := range roles {
		var members []catalog.Ref
		written := c.list(p.value, "a role's members")
		for _, n := range written {
			if ref := c.ref(n, "user", "group", "role"); ref != "" {
				members = append(members, ref)
			}
		}
		c.out.Roles[p.key.text] = members
		c.partialRoles[p.key.text] = len(members) < max(len(written), len(p.value.items), len(p.value.pairs)) || p.value.is(kindBroken)
	}
}

// nonEmptyList is for lists that guard something, where an empty one must not pass for "no limit".
func (f fields) nonEmptyList(key string) []*node {
	if p := f.pair(key); p.value.is(kindNull) || p.value.is(kindList) && len(p.value.items) == 0 {
		f.c.fail(p.key.position, "%s is empty; list at least one", key)
	}
	return f.list(key)
}

func (c *compiler) roleNames(f fields, key string) []string {
	names := f.nonEmptyList(key)
	for _, name := range names {
		resolve(c, name, "role", "roles", c.out.Roles)
	}
	return texts(names)
}

func (c *compiler) allow(f fields) catalog.Allow {
	allow := catalog.Allow{Roles: c.roleNames(f, "roles"), External: f.boolean("external", false)}
	for _, n := range f.nonEmptyList("channels") {
		allow.Channels = append(allow.Channels, c.ref(n, "channel"))
	}
	return allow
}

func (c *compiler) agents(agents []pair) {
	tokenOwners := map[string]string{}
	for _, p := range agents {
		c.checkName(p.key, "an agent", plainName)
		f := c.declared(p, agentSection)
		agent := &catalog.Agent{
			Name:      p.key.text,
			Token:     c.requiredSecret(f, "token"),
			ActsFor:   f.text("acts_for", ""),
			Approvers: c.roleNames(f, "approvers"),
			Channel:   c.ref(f.scalar("channel"), "channel"),
		}
		resolve(c, f.scalar("acts_for"), "person", "people", c.out.People)
		if !f.has("acts_for") && f.pair("approvers").key == nil {
			f.lacks("acts_for or approvers, so that someone can approve its writes")
		}
		if other := tokenOwners[agent.Token]; other != "" && agent.Token != "" && agent.Token != unsetSecret {
			c.fail(p.key.position, "the agents %s and %s have the same token, so they cannot be told apart", other, agent.Name)
		}
		tokenOwners[agent.Token] = agent.Name
		c.out.Agents[agent.Name] = agent
	}
}
