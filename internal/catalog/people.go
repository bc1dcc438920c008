package catalog

import (
	"regexp"
	"slices"
	"strings"
)

var emailAddress = regexp.MustCompile(`^[^@\s<>:,;]+@[^@\s<>:,;]+$`)

var plainID = regexp.MustCompile(`^\w+$`)

// IsUser reports whether a value from outside is one user's identity. In chat, a mark in an id could make a mention that of a group.
func (r Ref) IsUser() bool {
	platform, kind, id := r.Split()
	return platform != "" && kind == "user" && id != "" && (platform != "slack" && platform != "discord" || plainID.MatchString(id))
}

// EmailAddress is an address in the form in which addresses are compared.
func EmailAddress(written string) (address string, valid bool) {
	address = strings.ToLower(strings.TrimSpace(written))
	return address, emailAddress.MatchString(address)
}

// Person is the same for all of one person's accounts, and differs between people.
func (c *Catalog) Person(identity Ref) string {
	if name, linked := c.PersonOf[identity]; linked {
		return "person " + name
	}
	return string(identity)
}

// Accounts are all the identities of the person behind one, with that one first.
func (c *Catalog) Accounts(identity Ref) []Ref {
	others := slices.DeleteFunc(slices.Clone(c.People[c.PersonOf[identity]]), func(other Ref) bool { return other == identity })
	return append([]Ref{identity}, others...)
}

// AccountOn is the identity with which the person behind one acts on a platform.
func (c *Catalog) AccountOn(identity Ref, platform string) (Ref, bool) {
	for _, account := range c.Accounts(identity) {
		if account.Platform() == platform {
			return account, true
		}
	}
	return "", false
}

// HasAccountOn reports whether the person behind an identity can act on a platform.
func (c *Catalog) HasAccountOn(identity Ref, platform string) bool {
	_, has := c.AccountOn(identity, platform)
	return has
}
