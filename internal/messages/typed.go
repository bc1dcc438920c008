package messages

// What a person typed for a field cannot be read at all.
var (
	TypedTooLong    = with1[string]("typed.too_long", "{title} is too long.")
	TypedUnreadable = with1[string]("typed.unreadable", "{title} holds characters that cannot be read.")
)

// TypedDoubt says why an answer that could be read in several ways was not read.
// The position is that of the list item at fault, from 1, or 0 for the whole answer.
type TypedDoubt func(title string, position int) Message

// Doubts about a date, a time or a number.
var (
	TypedUnclearOrder = typedDoubt("typed.unclear_order", "is unclear, because the day and the month could be either way round: "+
		"write the month's name, or year-month-day as in 2027-04-23.")
	TypedUnclearYear = typedDoubt("typed.unclear_year", "needs its year in four digits, as in 2027-04-23.")
	TypedNoSuchDay   = typedDoubt("typed.no_such_day", "is not a day in the calendar.")
	TypedNoTime      = typedDoubt("typed.no_time", "needs a time of day too, as in 2027-04-23 14:30.")
	TypedRangeOrZone = typedDoubt("typed.range_or_zone", "could be a range or a time with its zone. Give one time, as in 10:00 or 10:00 UTC-05:00.")
	TypedUnclearHour = typedDoubt("typed.unclear_hour", "needs minutes, or am or pm, as in 14:30 or 2pm.")
	TypedClockChange = typedDoubt("typed.clock_change", "is a time that is skipped or repeated when the clocks change: "+
		"add its offset, as in 02:30+02:00.")
	TypedUnclearSeparator = typedDoubt("typed.unclear_separator", "is unclear, because its separator could mark thousands or decimals: "+
		"write 1500 for thousands, and 1.5 or 1.5000 for decimals.")
	TypedUnclearWeekday = typedDoubt("typed.unclear_weekday", "could be more than one day: give the date, as in 2027-04-23.")
	TypedSeveral        = typedDoubt("typed.several", "takes one value, not a range or several.")
	TypedNotCents       = typedDoubt("typed.not_cents", "is counted in cents, or the currency's smallest unit: give that number alone, as in 1250 for 12.50.")
	TypedUnstatedUnit   = typedDoubt("typed.unstated_unit", "does not say which unit or currency it is in, so I cannot tell if yours is the same: "+
		"give the number alone.")
)

// typedDoubt declares two whole sentences, under key and key.in_item, since not every language can share their ending.
func typedDoubt(key, ending string) TypedDoubt {
	whole := with1[string](key, "{title} "+ending)
	inItem := with2[string, int](key+".in_item", "{title} has an item, number {position}, that "+ending)
	return func(title string, position int) Message {
		if position == 0 {
			return whole(title)
		}
		return inItem(title, position)
	}
}

// Doubts that do not fit typedDoubt: some hold a further value, and one is never about an item.
var (
	typedSeveralChoices = with2[string, Message]("typed.several_choices",
		"{title} matches more than one choice: type exactly {choices}.")
	typedSeveralChoicesInItem = with3[string, int, Message]("typed.several_choices.in_item",
		"{title} has an item, number {position}, that matches more than one choice: type exactly {choices}.")
	typedOtherUnit     = with2[string, string]("typed.other_unit", "{title} is counted in {unit}: give it in that unit.")
	typedUnclearCommas = with1[string]("typed.unclear_commas",
		"{title} could be one number or two: leave out thousands separators, use a point for decimals, and put a comma and a space between numbers.")
)

// TypedSeveralChoices is the doubt about an answer that matches each of the choices.
func TypedSeveralChoices(choices Message) TypedDoubt {
	return func(title string, position int) Message {
		if position == 0 {
			return typedSeveralChoices(title, choices)
		}
		return typedSeveralChoicesInItem(title, position, choices)
	}
}

// TypedUnclearCommas is the [TypedDoubt] about where a list of numbers divides.
func TypedUnclearCommas(title string, _ int) Message { return typedUnclearCommas(title) }

// TypedOtherUnit is the doubt about a unit or currency that does not convert exactly to the field's own.
func TypedOtherUnit(unit string) TypedDoubt {
	return func(title string, _ int) Message { return typedOtherUnit(title, unit) }
}

// TypedLeftOut is about an optional field that a request seemed to give, but not beyond doubt.
var TypedLeftOut = with1[string]("typed.left_out", "I left out {title}, because I could not be sure of it from your message.")
