package session

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/internal/digest"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/random"
	"github.com/countersign-bot/countersign/internal/state"
)

const (
	// promptTTL is how long a question or a menu waits for its answer.
	promptTTL      = 15 * time.Minute
	promptIDLength = 32
	maxTasks       = 3
	maxAgentTasks  = 16
	optionIDLength = 10
)

// AllOptions stands in for an option's index.
const AllOptions = -1

// Task is an operation that waits for its person. It waits for one thing: the
// Missing values, a pick from the Menu, a token for Connect or, with none of
// these, a corrected value or another try. It is a stored format.
type Task struct {
	flow.Operation
	// Prompt is the id of its form or menu, which starts with the session's.
	Prompt    string    `json:"prompt,omitempty"`
	ExpiresAt time.Time `json:"expires_at"`
	Missing   []string  `json:"missing,omitempty"`
	Menu      *Menu     `json:"menu,omitempty"`
	Connect   string    `json:"connect,omitempty"`
	// Doubted are the fields behind a lookup that found nothing. A bare value is taken for one of them.
	Doubted []string `json:"doubted,omitempty"`
	// Later is what the person has said about it since Words.
	Later string `json:"later,omitempty"`
	// Epoch is the store's when the request was made. After a restore, its card warns that it may have been sent.
	Epoch state.Epoch `json:"epoch,omitempty"`
	// Origin passes from a card that is being corrected to its successor.
	Origin approval.Origin `json:"lineage,omitzero"`
	// Context is that of the card which it undoes, if it does, and stands in for the session's.
	Context jsonvalue.Object `json:"context,omitempty"`
}

// Menu offers records or, where the task has no tool yet, tools by name.
type Menu struct {
	Title   string        `json:"title"`
	Key     string        `json:"key,omitempty"`
	Options []flow.Option `json:"options"`
	Partial bool          `json:"partial,omitempty"`
	Private bool          `json:"private,omitempty"`
	// Many is how many options may be picked. It is zero for one.
	Many int `json:"many,omitempty"`
	// Optional marks a read's results on offer, which nothing waits for.
	Optional bool `json:"optional,omitempty"`
}

// MenuOf is the menu that makes an offer.
func MenuOf(offer flow.Offer, in *messages.Language) *Menu {
	title, many := messages.PickThe(flow.Noun(offer.Need)), offer.Need.Choose.Many
	if many > 0 {
		title = messages.PickSome(flow.Noun(offer.Need), many)
	}
	if !offer.For.IsZero() {
		title = messages.PickFor(title, offer.For)
	}
	return &Menu{Title: in.Say(title), Many: many, Key: offer.Key, Options: offer.Options, Partial: offer.Partial, Private: flow.Private(offer.Need.Tool)}
}

// OffersAll reports whether all of the options may be picked at once. Part of a list must never pass for all that match.
func (m *Menu) OffersAll() bool { return !m.Partial && len(m.Options) <= m.Many }

// Copy is the task to work on. The session keeps the original until the copy is saved or finished.
func (k *Task) Copy() *Task {
	working := *k
	working.Operation = k.Clone()
	return &working
}

// OptionID names an option of the task's menu, or [AllOptions].
func (k *Task) OptionID(index int) string {
	return digest.Of(k.Prompt, strconv.Itoa(index))[:optionIDLength]
}

// Optional reports whether the task is only a read's results on offer.
func (k *Task) Optional() bool { return k.Menu != nil && k.Menu.Optional }

// Asks reports whether the task has put a question or a menu to its person.
func (k *Task) Asks() bool { return len(k.Missing) > 0 || k.Menu != nil }

// Current is the operation in progress, or nil.
func (s *Session) Current() *Task {
	if len(s.Tasks) == 0 {
		return nil
	}
	return s.Tasks[len(s.Tasks)-1]
}

// Task finds the one behind a prompt, or the current one for no prompt. It may be nil.
func (s *Session) Task(prompt string) *Task {
	if prompt == "" {
		return s.Current()
	}
	if i := slices.IndexFunc(s.Tasks, func(k *Task) bool { return k.Prompt == prompt }); i >= 0 {
		return s.Tasks[i]
	}
	return nil
}

// Finish takes a task, or the original of a copy, out of the session.
func (s *Session) Finish(k *Task) {
	s.Tasks = slices.DeleteFunc(s.Tasks, func(held *Task) bool { return held.Prompt == k.Prompt })
}

// SaveTask makes a task the one in progress, under a new prompt id unless it goes on asking for values.
func (s *Session) SaveTask(k *Task, asked state.Party, missing []string, offered *Menu, ids *random.Source) {
	s.Finish(k)
	if k.Prompt == "" || k.Menu != nil || offered != nil {
		k.Prompt = s.newID(ids)
	}
	k.Missing, k.Menu, k.Connect, k.Doubted, k.ExpiresAt = missing, offered, "", nil, s.now.Add(promptTTL)
	most := maxTasks
	if asked.Agent != "" {
		most = maxAgentTasks
	}
	s.Party, s.Tasks = asked, last(append(s.Tasks, k), most)
}

func (s *Session) newID(ids *random.Source) string {
	return string(s.ID) + strings.ToLower(ids.Text()[:promptIDLength-digest.Length])
}

// OfPrompt names the session that a form, a menu or a result belongs to.
func OfPrompt(prompt string) (state.SessionID, bool) {
	if len(prompt) != promptIDLength || !state.Storable(prompt[:digest.Length]) {
		return "", false
	}
	return state.SessionID(prompt[:digest.Length]), true
}
