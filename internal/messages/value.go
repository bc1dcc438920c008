package messages

// What is wrong with a value. A subject is a title or one of the phrases below, and wants is from wants.go.
var (
	ValueMustBe       = with2[Message, Message]("value.must_be", "{subject} must be {wants}.")
	ValueRequired     = with2[Message, Message]("value.required", "{subject} is required, and must be {wants}.")
	ValueForbidden    = with1[Message]("value.forbidden", "{subject} cannot be given.")
	ValueTooBig       = with1[Message]("value.too_big", "{subject} holds a number that is too long, or is nested too deeply.")
	ValueTooWide      = with2[Message, int]("value.too_wide", "{subject} must be a whole number that fits in {count} bits.")
	ValueHoldsOnly    = with2[Message, Message]("value.holds_only", "{subject} can hold only {names}.")
	ValueUnknownField = with1[string]("value.unknown_field", "There is no field called {quoted_name}.")
)

// Values that are each valid alone, but not together.
var (
	ValueMustBeWithOthers    = with2[string, Message]("value.must_be_with_others", "With the other values given, {title} must be {wants}.")
	ValueForbiddenWithOthers = with1[string]("value.forbidden_with_others", "With the other values given, {title} cannot be given.")
	ValueFieldsClash         = with1[Message]("value.fields_clash", "{titles} cannot be given together like this.")
	ValueAllClash            = fixed("value.all_clash", "These values are not allowed together.")
)

// The part of a value that is at fault, as the subject of a sentence.
var (
	ValueWhole = fixed("value.whole", "The value")
	ValueItem  = with2[int, Message]("value.item", "Item {position} of {owner}")
	ValueField = with2[string, Message]("value.field", "{title} in {owner}")
	ValueEach  = with1[Message]("value.each", "Each value in {owner}")
)

// The same parts as the owner of another, where a language may need another capital or case.
var (
	ValueWholeAsOwner = fixed("value.whole_as_owner", "the value")
	ValueItemAsOwner  = with2[int, Message]("value.item_as_owner", "item {position} of {owner}")
	ValueFieldAsOwner = with2[string, Message]("value.field_as_owner", "{title} in {owner}")
	ValueEachAsOwner  = with1[Message]("value.each_as_owner", "Each value in {owner}")
)
