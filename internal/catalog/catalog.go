// Package catalog holds a compiled configuration. Package config builds it,
// with every default filled in, and nothing changes it afterwards.
package catalog

import (
	"slices"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/internal/messages"
)

// Catalog is everything that a configuration declares.
type Catalog struct {
	// Name tells this bot from others, so that each keeps to its own database.
	Name      string
	Assistant Assistant
	// RoutingModel and PresentationModel are nil when not configured.
	RoutingModel      *Model
	PresentationModel *Model
	Allow             Allow
	// People maps a person's name to their identities, such as slack:user:U01.
	People map[string][]Ref
	// PersonOf is the inverse of People.
	PersonOf map[Ref]string
	// Addresses are each person's, as [EmailAddress] gives them, and PersonAt is the inverse.
	Addresses     map[string][]string
	PersonAt      map[string]string
	Roles         map[string][]Ref
	Agents        map[string]*Agent
	Hooks         map[string]*Hook
	Subscriptions []*Subscription
	// Rules apply to every write.
	Rules []Rule
	// RulesNamePeople means that someone with no role may be an approver.
	RulesNamePeople bool
	Limits          Limits
	Retention       Retention
	APIs            map[string]*API
	// Tools are in the order of the files.
	Tools      []*Tool
	ToolByName map[string]*Tool
	// Secrets are the values of every configured credential, for redaction.
	Secrets []string
	// PublicOnly forbids dialling private, loopback and link-local addresses.
	PublicOnly bool
	Warnings   []Warning
}

// Warning is something worth mending that did not stop the compilation.
type Warning struct {
	File    string
	Line    int
	Column  int
	Message string
}

// PersonalAPIs names the APIs that take a person's own token, in order.
func (c *Catalog) PersonalAPIs() []string {
	var names []string
	for name, api := range c.APIs {
		if api.Auth.Personal() {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// WhatNeedsKeys says why encryption keys are required. It is empty if they are not.
func (c *Catalog) WhatNeedsKeys() string {
	if apis := c.PersonalAPIs(); len(apis) > 0 {
		return "the API " + apis[0] + " takes personal tokens"
	}
	for _, tool := range c.Tools {
		if len(tool.Sensitive) > 0 {
			return "the tool " + tool.Name + " has sensitive arguments"
		}
	}
	return ""
}

// Sealed hides a Catalog from programs outside the module.
type Sealed struct{ catalog *Catalog }

// Seal wraps a catalog for a public API.
func Seal(c *Catalog) *Sealed { return &Sealed{c} }

// Unseal is the inverse of [Seal].
func Unseal(s *Sealed) *Catalog { return s.catalog }

// Ref names a user, group, role or channel as PLATFORM:KIND:ID.
type Ref string

// UserRef names a person's account on a platform.
func UserRef(platform, id string) Ref { return Ref(platform + ":user:" + id) }

// ChannelRef names a channel on a platform.
func ChannelRef(platform, id string) Ref { return Ref(platform + ":channel:" + id) }

// Split returns the three parts. The id may itself hold colons.
func (r Ref) Split() (platform, kind, id string) {
	platform, rest, _ := strings.Cut(string(r), ":")
	kind, id, _ = strings.Cut(rest, ":")
	return platform, kind, id
}

// Platform returns the first part.
func (r Ref) Platform() string {
	platform, _, _ := r.Split()
	return platform
}

// Assistant is how the bot presents itself.
type Assistant struct {
	Name         string
	Instructions string
	// Language is empty for the person's own.
	Language  string
	Languages messages.Languages
	// Controls are phrases beside those of [messages.Controls], in the same form.
	Controls map[messages.Control]string
	Timezone *time.Location
	// History is how many of a conversation's messages are kept for a model.
	History int
}

// Model selects a provider's model.
type Model struct {
	Provider string
	Model    string
	// BaseURL is empty for the provider's own.
	BaseURL string
	APIKey  string
	// Headers go with every call. Those that are secrets are in [Catalog.Secrets].
	Headers map[string]string
	Timeout time.Duration
	// API is "chat" or "responses", for OpenAI.
	API string
	// NoTools is `tools: false`: the model has no native tool calls.
	NoTools   bool
	MaxTokens int
	// MaxTokensField is what a Chat Completions server calls MaxTokens. Empty is max_completion_tokens.
	MaxTokensField  string
	Temperature     *float64
	ReasoningEffort string
	// ContextTokens is the context window to ask Ollama for.
	ContextTokens int
}

// Allow limits who may ask, and where. An empty list limits nothing.
type Allow struct {
	Roles    []string
	Channels []Ref
	// External admits people from outside the workspace. Only the bot as a whole has it.
	External bool
}

// Agent is a program that calls tools over MCP or HTTP.
type Agent struct {
	Name  string
	Token string
	// ActsFor is a name in People, or empty.
	ActsFor string
	// Approvers are roles, one member of which must approve each write.
	Approvers []string
	// Channel is where its cards go, or empty.
	Channel Ref
}

// Limits are per minute, apart from OpenConfirmations. Zero turns one off.
type Limits struct {
	MessagesPerUser int
	ToolCalls       int
	ModelCalls      int
	// OpenConfirmations is the most that one person may have pending.
	OpenConfirmations int
}

// Retention is how long finished things are kept. Zero keeps them for good.
type Retention struct {
	Sessions      time.Duration
	Confirmations time.Duration
	Audit         time.Duration
}
