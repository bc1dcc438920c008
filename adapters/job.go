package adapters

import "github.com/countersign-bot/countersign/internal/messages"

// call is what an event asks for. Its values are stored.
type call string

// Calls in the person's conversation.
const (
	callChat       call = "chat"
	callHelp       call = "help"
	callInvoke     call = "invoke"
	callOffer      call = "offer"
	callCancel     call = "cancel"
	callConnect    call = "connect"
	callDisconnect call = "disconnect"
)

// Calls whose target is a menu or a question.
const (
	callAnswer       call = "answer"
	callSelect       call = "select"
	callSelectTicked call = "select_ticked"
	callSearch       call = "search"
	callBack         call = "back"
	callDrop         call = "drop"
)

// Calls whose target is a list of records.
const (
	callMore   call = "more"
	callExport call = "export"
)

// Calls whose target is a confirmation.
const (
	callApprove  call = "approve"
	callSure     call = "sure"
	callOverride call = "override"
	callReject   call = "reject"
	callEdit     call = "edit"
	callWithdraw call = "withdraw"
	callSettle   call = "settle"
	callRetry    call = "retry"
	callUndo     call = "undo"
	callStop     call = "stop"
	// callSettleUndo is a call of its own, so that no older replica takes it for the write.
	callSettleUndo call = "settle_undo"
)

// Calls that change nothing in the engine, so that the hub shows their answers itself.
const (
	callSay      call = "say"
	callPending  call = "pending"
	callHome     call = "home"
	callTurn     call = "turn"
	callTick     call = "tick"
	callSnapshot call = "snapshot"
	callFull     call = "full"
	callReveal   call = "reveal"
)

func (c call) onPrompt() bool {
	return c == callAnswer || c == callSelect || c == callSelectTicked || c == callSearch || c == callBack || c == callDrop
}

func (c call) onList() bool { return c == callMore || c == callExport }

func (c call) onCard() bool {
	switch c {
	case callApprove, callSure, callOverride, callReject, callEdit, callWithdraw, callStop, callSettle, callSettleUndo, callRetry, callUndo:
		return true
	}
	return false
}

func (c call) inConversation() bool {
	switch c {
	case callChat, callHelp, callInvoke, callOffer, callCancel, callConnect, callDisconnect:
		return true
	}
	return c.onPrompt() || c.onList()
}

// job is an event and what it asks for. It is what the event queue stores and,
// without what the person typed, the note that comes back beside the reply.
// The zero job does nothing.
type job struct {
	Call call `json:"call,omitempty"`
	// Event has no Text or Values: what is wanted of them is below. Only a chat keeps its Forwarded and References.
	Event Event `json:"event,omitzero"`
	// Target is the tool, offer, API, prompt or confirmation that the call names.
	Target string `json:"target,omitempty"`
	// Text is a message, an option's id, a query, a reason, an outcome, or what to say.
	Text  string            `json:"text,omitempty"`
	Typed map[string]string `json:"typed,omitempty"`
	// Options are the ids that are ticked.
	Options []string `json:"options,omitempty"`
	// Page is that of the pressed control.
	Page int `json:"page,omitempty"`
	// Waiting is what the conversation awaited when this message was overheard.
	Waiting string `json:"waiting,omitempty"`
	// Language is that of the card or prompt concerned, if any. See [layout.to].
	Language string `json:"language,omitempty"`

	// Pressed is the message whose control led here, perhaps by way of a form.
	Pressed *pressed `json:"pressed,omitempty"`
	// Draft is the form that was filled in or, for callSay, that Label offers to open at Page.
	Draft string `json:"draft,omitempty"`
	Label string `json:"label,omitempty"`
	// Says and Offers are callSay's Text and Label as keys. Those are in English, for a replica that lacks the keys.
	Says   messages.Message `json:"says,omitzero"`
	Offers messages.Message `json:"offers,omitzero"`

	// token is unexported so that it is never stored.
	token string
}

// pressed is a message that may have to change once its control has done its work.
type pressed struct {
	Message     string `json:"message,omitempty"`
	Interaction string `json:"interaction,omitempty"`
	Snapshot    bool   `json:"snapshot,omitempty"`
	// Question and Picked are what an answered menu or question goes on saying.
	Question string `json:"question,omitempty"`
	Picked   string `json:"picked,omitempty"`
}

func newJob(event Event) job {
	event.Text, event.Values, event.Option, event.Options = "", nil, "", nil
	return job{Event: event}
}

// unquoted is the event without what came with its text.
func (e Event) unquoted() Event {
	e.Forwarded, e.References = "", nil
	return e
}

func (j job) calling(c call, target string) job {
	if j.Call, j.Target = c, target; c != callChat {
		j.Event = j.Event.unquoted()
	}
	return j
}

// saying is the job of telling j's sender something in private.
func (j job) saying(words messages.Message) job {
	return job{Call: callSay, Event: j.Event.unquoted(), Text: words.String(), Says: words, Language: j.Language}
}

// withFormButton adds a button that opens a page of a form.
func (j job) withFormButton(label messages.Message, draft string, page int) job {
	j.Label, j.Offers, j.Draft, j.Page = label.String(), label, draft, page
	return j
}

func (j job) pressedRef() Ref {
	return Ref{Place: j.Event.Place, ID: j.Pressed.Message, Interaction: j.Pressed.Interaction}
}

// lane keeps one person's messages in order, and their clicks on a card out from behind them.
func (j job) lane() string {
	switch {
	case j.Call == callStop: // The press that set the plan going may still be waiting for it.
		return ""
	case j.Call.onCard():
		return digest(j.Event.From.User, j.Target)
	case j.Call.inConversation(), j.Call == callTick, j.Call == callTurn:
		return digest(j.Event.From.User, j.Event.Place)
	case j.Call == callHome:
		return digest(j.Event.From.User)
	}
	return ""
}
