package schema

import "github.com/countersign-bot/countersign/internal/messages"

// subject names a part of a value in two ways: to open a sentence, and as the owner of a part within it.
type subject struct{ opening, owner messages.Message }

var wholeValue = subject{messages.ValueWhole, messages.ValueWholeAsOwner}

func titled(title string) subject { return subject{messages.Text(title), messages.Text(title)} }

func (s subject) item(position int) subject {
	return subject{messages.ValueItem(position, s.owner), messages.ValueItemAsOwner(position, s.owner)}
}

func (s subject) field(title string) subject {
	return subject{messages.ValueField(title, s.owner), messages.ValueFieldAsOwner(title, s.owner)}
}

func (s subject) eachValue() subject {
	return subject{messages.ValueEach(s.owner), messages.ValueEachAsOwner(s.owner)}
}
