package adapters

import (
	"cmp"
	"errors"
)

// withDefaults fills in what is zero, and refuses limits that no card could fit.
func (l Limits) withDefaults() (Limits, error) {
	l.Message = cmp.Or(l.Message, 2000)
	l.Card = cmp.Or(l.Card, l.Message)
	l.Block = cmp.Or(l.Block, max(l.Message, l.Card))
	l.Blocks = cmp.Or(l.Blocks, 40)
	l.Home = cmp.Or(l.Home, 100)
	l.Options = cmp.Or(l.Options, 25)
	l.Label = cmp.Or(l.Label, 75)
	l.Button = max(l.Button, 30)
	l.FormFields = cmp.Or(l.FormFields, 5)
	l.FormTitle = cmp.Or(l.FormTitle, 24)
	l.FieldLabel = cmp.Or(l.FieldLabel, 45)
	l.FieldHint = cmp.Or(l.FieldHint, 100)
	l.FieldValue = cmp.Or(l.FieldValue, 3000)
	switch {
	case min(l.Message, l.Card, l.Block) < 500:
		return l, errors.New("the Message, Card and Block limits must be at least 500")
	case min(l.Blocks, l.Home) < 8:
		return l, errors.New("the Blocks and Home limits must be at least 8")
	case min(l.Options, l.Label, l.FormFields, l.FormTitle, l.FieldLabel, l.FieldHint, l.FieldValue) < 2:
		return l, errors.New("the limits of menus and forms must be at least 2")
	}
	return l, nil
}
