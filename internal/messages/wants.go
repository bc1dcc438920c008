package messages

// What a field takes, to follow "must be". The phrases with a value named wants narrow one of these.
var (
	WantsAnything    = fixed("wants.anything", "a value")
	WantsNull        = fixed("wants.null", "null")
	WantsYesOrNo     = fixed("wants.yes_or_no", "yes or no")
	WantsWholeNumber = fixed("wants.whole_number", "a whole number")
	WantsNumber      = fixed("wants.number", "a number")
	WantsText        = fixed("wants.text", "text")
	WantsList        = fixed("wants.list", "a list")
	WantsObject      = fixed("wants.object", "a JSON object")
)

// Text in one of JSON Schema's formats.
var (
	WantsEmail             = fixed("wants.email", "an email address")
	WantsDate              = fixed("wants.date", "a date")
	WantsDateTime          = fixed("wants.date_time", "a date and time")
	WantsTime              = fixed("wants.time", "a time with its zone")
	WantsDuration          = fixed("wants.duration", "a duration")
	WantsFullAddress       = fixed("wants.full_address", "a full address")
	WantsAddress           = fixed("wants.address", "an address")
	WantsAddressTemplate   = fixed("wants.address_template", "an address template")
	WantsHostName          = fixed("wants.host_name", "a host name")
	WantsIPv4              = fixed("wants.ipv4", "an IPv4 address")
	WantsIPv6              = fixed("wants.ipv6", "an IPv6 address")
	WantsUUID              = fixed("wants.uuid", "a UUID")
	WantsPointer           = fixed("wants.pointer", "a JSON pointer")
	WantsRelativePointer   = fixed("wants.relative_pointer", "a relative JSON pointer")
	WantsRegularExpression = fixed("wants.regular_expression", "a regular expression")
)

// Choices and alternatives. WantsMore ends a list that was cut short.
var (
	WantsOneOf     = with1[Message]("wants.one_of", "one of {choices}")
	WantsMore      = with1[int]("wants.more", "{count} more")
	WantsEither    = with2[Message, Message]("wants.either", "{wants}, or {other}")
	WantsOtherThan = with2[Message, Message]("wants.other_than", "{wants} other than {choices}")
)

// The limits of a number. Those with "And" follow another limit.
var (
	WantsBetween   = with3[Message, string, string]("wants.between", "{wants} from {least} to {most}")
	WantsAtLeast   = with2[Message, string]("wants.at_least", "{wants} of at least {limit}")
	WantsAbove     = with2[Message, string]("wants.above", "{wants} above {limit}")
	WantsAtMost    = with2[Message, string]("wants.at_most", "{wants} of at most {limit}")
	WantsBelow     = with2[Message, string]("wants.below", "{wants} below {limit}")
	WantsAndAbove  = with2[Message, string]("wants.and_above", "{wants} and above {limit}")
	WantsAndAtMost = with2[Message, string]("wants.and_at_most", "{wants} and at most {limit}")
	WantsAndBelow  = with2[Message, string]("wants.and_below", "{wants} and below {limit}")
	WantsInSteps   = with2[Message, string]("wants.in_steps", "{wants}, in steps of {step}")
)

// What text, a list or an object must hold.
var (
	WantsInForm     = with1[Message]("wants.in_form", "{wants} in the required form")
	WantsSuchAs     = with2[Message, Message]("wants.such_as", "{wants}, such as {examples}")
	WantsNoRepeats  = with1[Message]("wants.no_repeats", "{wants} without repeats")
	WantsEach       = with2[Message, Message]("wants.each", "{wants}, each {item}")
	WantsWithFields = with2[Message, Message]("wants.with_fields", "{wants} with {names}")
)

// An earlier release may have stored this one.
var _ = with2[Message, string]("wants.matching", "{wants} that matches {pattern}")

// The shape that a pattern gives text.
var (
	WantsMadeOf     = with2[Message, Message]("wants.made_of", "{wants} made of {shape}")
	WantsStarting   = with2[Message, Message]("wants.starting", "{wants} that starts with {shape}")
	WantsEnding     = with2[Message, Message]("wants.ending", "{wants} that ends with {shape}")
	WantsHolding    = with2[Message, Message]("wants.holding", "{wants} that holds {shape}")
	WantsShapedLike = with2[Message, string]("wants.shaped_like", "{wants} shaped like {sample}")
)

// The parts of a shape. A run is so many characters of one kind.
var (
	ShapeThen     = with2[Message, Message]("shape.then", "{shape}, then {next}")
	ShapeOptional = with1[Message]("shape.optional", "optionally {run}")
	ShapeAtLeast  = with1[Message]("shape.at_least", "at least {run}")
	ShapeBetween  = with2[int, Message]("shape.between", "{least} to {run}")
	ShapeAmong    = with2[Message, Message]("shape.among", "{run} ({kinds})")
	ShapeRange    = with2[string, string]("shape.range", "{first} to {last}")

	ShapeCharacters   = with1[int]("shape.characters", "{count} character", "{count} characters")
	ShapeDigits       = with1[int]("shape.digits", "{count} digit", "{count} digits")
	ShapeLetters      = with1[int]("shape.letters", "{count} letter", "{count} letters")
	ShapeCapitals     = with1[int]("shape.capitals", "{count} capital letter", "{count} capital letters")
	ShapeSmallLetters = with1[int]("shape.small_letters", "{count} small letter", "{count} small letters")

	ShapeAnyDigits       = fixed("shape.any_digits", "digits")
	ShapeAnyLetters      = fixed("shape.any_letters", "letters")
	ShapeAnyCapitals     = fixed("shape.any_capitals", "capital letters")
	ShapeAnySmallLetters = fixed("shape.any_small_letters", "small letters")
)

// The length of text. A count is a string, because it is shown as the schema writes it.
var (
	WantsCharactersAtLeast = with2[Message, string]("wants.characters_at_least",
		"{wants} of at least {count} character", "{wants} of at least {count} characters")
	WantsCharactersAtMost = with2[Message, string]("wants.characters_at_most",
		"{wants} of at most {count} character", "{wants} of at most {count} characters")
	WantsCharactersExactly = with2[Message, string]("wants.characters_exactly",
		"{wants} of exactly {count} character", "{wants} of exactly {count} characters")
	WantsCharactersBetween = with3[Message, string, string]("wants.characters_between",
		"{wants} of {least} to {count} character", "{wants} of {least} to {count} characters")
)

// The length of a list.
var (
	WantsItemsAtLeast = with2[Message, string]("wants.items_at_least",
		"{wants} of at least {count} item", "{wants} of at least {count} items")
	WantsItemsAtMost = with2[Message, string]("wants.items_at_most",
		"{wants} of at most {count} item", "{wants} of at most {count} items")
	WantsItemsExactly = with2[Message, string]("wants.items_exactly",
		"{wants} of exactly {count} item", "{wants} of exactly {count} items")
	WantsItemsBetween = with3[Message, string, string]("wants.items_between",
		"{wants} of {least} to {count} item", "{wants} of {least} to {count} items")
)

// The size of an object.
var (
	WantsFieldsAtLeast = with2[Message, string]("wants.fields_at_least",
		"{wants} of at least {count} field", "{wants} of at least {count} fields")
	WantsFieldsAtMost = with2[Message, string]("wants.fields_at_most",
		"{wants} of at most {count} field", "{wants} of at most {count} fields")
	WantsFieldsExactly = with2[Message, string]("wants.fields_exactly",
		"{wants} of exactly {count} field", "{wants} of exactly {count} fields")
	WantsFieldsBetween = with3[Message, string, string]("wants.fields_between",
		"{wants} of {least} to {count} field", "{wants} of {least} to {count} fields")
)
