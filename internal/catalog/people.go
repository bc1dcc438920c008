package catalog

import "slices"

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

// HasAccountOn reports whether the person behind an identity can act on a platform.
func (c *Catalog) HasAccountOn(identity Ref, platform string) bool {
	return slices.ContainsFunc(c.Accounts(identity), func(account Ref) bool { return account.Platform() == platform })
}
