package catalog

import (
	"time"

	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/schema"
)

// Effect is what a tool does to the API's data.
type Effect string

// The effects. Everything but a Read needs approval.
const (
	Read        Effect = "read"
	Write       Effect = "write"
	Destructive Effect = "destructive"
	// Gate sends nothing: its approval is its result.
	Gate Effect = "gate"
)

// Tool is one declared call. A nil template is one that was not written.
type Tool struct {
	Name string
	// Title defaults to the name in words.
	Title       string
	Description string
	Hints       []string
	Keywords    []string
	Effect      Effect
	// Routable is false for a tool that only other tools may call.
	Routable bool
	Allow    Allow
	// Input is the whole schema, which the final arguments must pass.
	Input *schema.Schema
	// Asked is Input without the fields that lookups fill: what a caller supplies.
	Asked *schema.Schema
	// Offered is Asked without the sensitive fields: all that a model sees.
	Offered   *schema.Schema
	Sensitive []string
	// Needs are in dependency order: each follows the siblings that it uses,
	// directly or through an argument that they fill.
	Needs []*Need
	// Steps stand in for Request in a plan. Its API, like a gate's, is an empty one.
	Steps     []*Step
	OnFailure OnFailure
	Undo      *Undo
	Request   Request
	Paginate  *Paginate
	Response  Response
	Next      *Next
	Approval  Approval
	// SendAt gives the time of sending, or nothing for at once. After Late more, it is not sent.
	SendAt *expr.Template
	Late   time.Duration
	Settle *StatusRead
	Follow *StatusRead
	// ReadsOfUser is what its expressions, and the top-level rules, need looked up.
	ReadsOfUser expr.UserFields
	// Fingerprint covers what decides the request and who may ask and approve.
	Fingerprint string
}

// Walk visits the tool, and those of its lookups and of the steps that have no condition, at any depth, until one fails.
func (t *Tool) Walk(visit func(*Tool) error) error {
	if err := visit(t); err != nil {
		return err
	}
	for _, need := range t.Needs {
		if err := need.Tool.Walk(visit); err != nil {
			return err
		}
	}
	for _, step := range t.Steps {
		if step.When != nil {
			continue
		}
		if err := step.Tool.Walk(visit); err != nil {
			return err
		}
	}
	return nil
}

// Filled names the fields that lookups own. A model does not see them, even when the API echoes them.
func (t *Tool) Filled() []string {
	var names []string
	for _, need := range t.Needs {
		for _, fill := range need.Fills {
			names = append(names, fill.Name)
		}
	}
	return names
}

// Need is a lookup as one tool uses it.
type Need struct {
	// Name is the key under `needs`.
	Name string
	// Key is the same wherever one pick is shared: a named lookup's name, or TOOL.NAME.
	Key  string
	Tool *Tool
	// Args evaluates to an object.
	Args   *expr.Template
	Choose *Choose
	Fills  []Entry
	TTL    time.Duration
	// Remember is how long later requests reuse the pick. Zero: they ask again.
	Remember  time.Duration
	RefreshOn []int
}

// Choose turns a lookup's answer into a menu.
type Choose struct {
	Items *expr.Template
	ID    *expr.Template
	Label *expr.Template
	Match *expr.Template
	Facts []Entry
	// Search is the argument of the lookup's tool that takes a menu's search text.
	Search string
	// Many is how many records may be picked. Zero is one, which is then no list.
	Many int
}

// Entry is one key of a mapping. Lists of entries keep the written order.
type Entry struct {
	Name  string
	Value *expr.Template
}

// Request maps values to an HTTP request.
type Request struct {
	API *API
	// Method is in upper case.
	Method  string
	Path    *expr.Template
	Query   []Entry
	Headers []Entry
	Body    *expr.Template
	Form    []Entry
	// IdempotencyHeader is the name of the header, or empty.
	IdempotencyHeader string
	// ContentType is the media type of Body, or empty for application/json.
	ContentType string
	// Timeout overrides the API's, unless it is zero.
	Timeout time.Duration
}

// PageType is a way to ask for the next page.
type PageType string

// The ways to ask for the next page.
const (
	PageByLink   PageType = "link"
	PageByURL    PageType = "url"
	PageByCursor PageType = "cursor"
	PageByNumber PageType = "page"
	PageByOffset PageType = "offset"
)

// Paginate says how a read continues.
type Paginate struct {
	Type     PageType
	MaxPages int
	// Param is the query key that takes the cursor, the page number or the offset.
	Param string
	// Start is the first page number or offset.
	Start int
	// Cursor gives the next cursor from body; null or empty ends the list.
	Cursor *expr.Template
	// URL gives the next page's address from body; null or empty ends the list.
	URL *expr.Template
	// Items gives a page's list from body. It defaults to the response's items;
	// with neither, the list is the body or its only array.
	Items *expr.Template
}

// Presentation is how a result is shown.
type Presentation string

// The ways to show a result.
const (
	Raw       Presentation = "raw"
	Explained Presentation = "explained"
	Both      Presentation = "both"
)

// BodyFormat is what an API answers with.
type BodyFormat string

// The formats. An empty body is null in every one.
const (
	JSON  BodyFormat = "json"
	Text  BodyFormat = "text"
	Empty BodyFormat = "empty"
)

// Response says how to read and show an answer.
type Response struct {
	Format BodyFormat
	Schema *schema.Schema
	// Private names the fields that are removed at any depth.
	Private []string
	Items   *expr.Template
	// Show lists field names, with dots for nested ones.
	Show     []string
	MaxItems int
	MaxChars int
	Present  Presentation
	// Instructions are for the model that explains it.
	Instructions string
	// OnlyRequester is `visibility: private`. It is the default where the tool
	// or one of its lookups uses a personal token.
	OnlyRequester bool
	// Error gives the API's own message from the body of a refusal.
	Error *expr.Template
	// FailedWhen is true for a 2xx body that reports a refusal.
	FailedWhen *expr.Template
}

// Next offers a read's results as the menu of another tool's lookup.
type Next struct {
	Tool *Tool
	// Need is one of Tool.Needs. It has a Choose, and its tool is the read.
	Need *Need
}

// Approval describes a write's card and who decides on it.
type Approval struct {
	Summary *expr.Template
	Fields  []Entry
	TTL     time.Duration
	Rules   []Rule
	// Override are the roles that may send without the votes of Rules, while OverrideWhen holds.
	Override     []string
	OverrideWhen *expr.Template
}

// StatusRead finds out how a write ended, after a 202 or an unknown outcome.
type StatusRead struct {
	// Tool is a read whose lookups, if any, offer no menu.
	Tool *Tool
	// Args evaluates to an object. After a 202, body and headers.response are the 202's.
	Args *expr.Template
	// Succeeded and Failed see the read's answer as body. Failed may be nil.
	Succeeded *expr.Template
	Failed    *expr.Template
	// Every and Timeout are for following a 202.
	Every   time.Duration
	Timeout time.Duration
}
