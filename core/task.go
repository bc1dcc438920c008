package core

import (
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/digest"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/state"
)

const (
	// promptTTL is how long a question or a menu waits for its answer.
	promptTTL      = 15 * time.Minute
	promptIDLength = 32
	maxTasks       = 3
	maxAgentTasks  = 16
)

// task is an operation that waits for its person. It waits for one thing: the
// Missing values, a pick from the Menu, a token for Connect or, with none of
// these, a corrected value or another try. It is a stored format.
type task struct {
	flow.Operation
	// Prompt is the id of its form or menu, which starts with the session's.
	Prompt    string    `json:"prompt,omitempty"`
	ExpiresAt time.Time `json:"expires_at"`
	Missing   []string  `json:"missing,omitempty"`
	Menu      *menu     `json:"menu,omitempty"`
	Connect   string    `json:"connect,omitempty"`
	// Later is what the person has said about it since Words.
	Later string `json:"later,omitempty"`
	// Lineage passes from a card that is being corrected to its successor.
	Lineage lineage `json:"lineage,omitzero"`
}

// menu offers records or, where the task has no tool yet, tools by name.
type menu struct {
	Title   string        `json:"title"`
	Key     string        `json:"key,omitempty"`
	Options []flow.Option `json:"options"`
	Partial bool          `json:"partial,omitempty"`
	Private bool          `json:"private,omitempty"`
	// Optional marks a read's results on offer, which nothing waits for.
	Optional bool `json:"optional,omitempty"`
}

func (t *turn) newTask(tool, words string) *task {
	return &task{Operation: flow.Operation{Tool: tool, Args: jsonvalue.Object{}, Words: words, Started: t.now, Seed: rand.Text()}}
}

// clone is the task to work on. The session keeps the original until the copy is parked or finished.
func (k *task) clone() *task {
	working := *k
	working.Operation = k.Clone()
	return &working
}

func (k *task) optional() bool { return k.Menu != nil && k.Menu.Optional }

// idle is a task that asks nothing of its person: results on offer, or a read that failed.
func (t *turn) idle(k *task) bool {
	tool := t.catalog.ToolByName[k.Tool]
	return k.optional() || tool != nil && tool.Effect == catalog.Read && len(k.Missing) == 0 && k.Menu == nil && k.Connect == ""
}

// current is the operation in progress, or nil.
func (s *session) current() *task {
	if len(s.Tasks) == 0 {
		return nil
	}
	return s.Tasks[len(s.Tasks)-1]
}

// task finds the one behind a prompt, or the current one for no prompt. It may be nil.
func (s *session) task(prompt string) *task {
	if prompt == "" {
		return s.current()
	}
	if i := slices.IndexFunc(s.Tasks, func(k *task) bool { return k.Prompt == prompt }); i >= 0 {
		return s.Tasks[i]
	}
	return nil
}

// finish takes a task, or the original of a clone, out of the session.
func (s *session) finish(k *task) {
	s.Tasks = slices.DeleteFunc(s.Tasks, func(held *task) bool { return held.Prompt == k.Prompt })
}

// park makes a task the one in progress, under a new prompt id unless it goes on asking for values.
func (t *turn) park(k *task, missing []string, offered *menu) {
	s := t.session
	s.finish(k)
	if k.Prompt == "" || k.Menu != nil || offered != nil {
		k.Prompt = string(s.ID) + strings.ToLower(rand.Text()[:promptIDLength-digest.Length])
	}
	k.Missing, k.Menu, k.Connect, k.ExpiresAt = missing, offered, "", t.now.Add(promptTTL)
	s.Party = t.requester.Party
	most := maxTasks
	if t.party.Agent != "" {
		most = maxAgentTasks
	}
	s.Tasks = append(s.Tasks[max(0, len(s.Tasks)-most+1):], k)
}

// makeRoom drops what a new request replaces. A read is a side question, and leaves another tool's task waiting.
func (t *turn) makeRoom(tool *catalog.Tool) {
	t.session.Tasks = slices.DeleteFunc(t.session.Tasks, func(k *task) bool {
		if t.party.Agent != "" {
			return k.Menu == nil || k.Tool == "" // An agent's calls overlap, and it names the menu that it answers.
		}
		held := t.catalog.ToolByName[k.Tool]
		if held == nil || held == tool || k.optional() || len(k.Missing) == 0 && k.Menu == nil {
			return true
		}
		if tool.Effect == catalog.Read {
			return false
		}
		t.note("I dropped the unfinished request: %s.", held.Title)
		return true
	})
}

// sessionQuery loads the caller's session or, for a prompt, the session that asked it.
func sessionQuery(caller Caller, prompt string) state.Query {
	query := state.Query{Session: sessionOf(caller)}
	if len(prompt) == promptIDLength && storable(prompt[:digest.Length]) {
		query.Session = state.SessionID(prompt[:digest.Length])
	}
	return query
}

func stalePrompt() *refusal {
	return refuse(CodeStale, "That question was already answered, or has expired. Ask again if you still need it.")
}
