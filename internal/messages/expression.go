package messages

// What an expression found, or needs.
var (
	ExprNull             = fixed("expr.kind.null", "null")
	ExprBoolean          = fixed("expr.kind.boolean", "true or false")
	ExprText             = fixed("expr.kind.text", "text")
	ExprNumber           = fixed("expr.kind.number", "a number")
	ExprList             = fixed("expr.kind.list", "a list")
	ExprObject           = fixed("expr.kind.object", "an object")
	ExprTime             = fixed("expr.kind.time", "a time")
	ExprDuration         = fixed("expr.kind.duration", "a duration")
	ExprTimeZone         = fixed("expr.kind.time_zone", "a time zone")
	ExprPair             = fixed("expr.kind.pair", "a key and a value")
	ExprMethod           = fixed("expr.kind.method", "a method")
	ExprListOrText       = fixed("expr.kind.list_or_text", "a list or text")
	ExprListOrObject     = fixed("expr.kind.list_or_object", "a list or an object")
	ExprListObjectOrText = fixed("expr.kind.list_object_or_text", "a list, an object or text")
	ExprTimeOrDuration   = fixed("expr.kind.time_or_duration", "a time or a duration")
)

// An expression was given the wrong kind of value.
var (
	ExprWrongKind     = with2[Message, Message]("expr.wrong_kind", "An expression found {found} where it needs {wanted}.")
	ExprEmptyList     = fixed("expr.empty_list", "An expression found an empty list where it needs a value.")
	ExprFraction      = fixed("expr.fraction", "An expression found a fraction where it needs a whole number.")
	ExprTextNotNumber = fixed("expr.text_not_number", "An expression found text that is not a number where it needs one.")
	ExprAddsMixed     = fixed("expr.adds_mixed", "An expression adds text and a number; convert one with float() or string().")
	ExprComparesMixed = fixed("expr.compares_mixed", "An expression compares text and a number; convert one with float() or string().")
	ExprNumberAsText  = fixed("expr.number_as_text",
		"An expression compares a number with the same number written as text; convert one with float() or string().")
	ExprTimeOperator     = with1[string]("expr.time_operator", "An expression cannot use {operator} on a time.")
	ExprDurationOperator = with2[string, Message]("expr.duration_operator", "An expression cannot use {operator} on a duration and {found}.")
	ExprBadPattern       = fixed("expr.bad_pattern", "An expression was given a pattern that is not valid.")
	ExprBadValues        = fixed("expr.bad_values", "An expression cannot work with the values that it was given.")
	ExprNotWritable      = fixed("expr.not_writable", "A value cannot be written as JSON.")
)

// An expression cannot be carried out, whatever kind its values are.
var (
	ExprUnsupported    = fixed("expr.unsupported", "An expression uses a form that is not supported.")
	ExprUnknownPointer = fixed("expr.unknown_pointer", "An expression uses a # name other than #index and #acc.")
	ExprOverBudget     = fixed("expr.over_budget", "An expression needs more work or memory than is allowed.")
	ExprTooLarge       = fixed("expr.too_large", "A number is too large to calculate with.")
	ExprNoResult       = fixed("expr.no_result", "A calculation has no result that is a number.")
	ExprDividesByZero  = fixed("expr.divides_by_zero", "A calculation divides by zero.")
)

// A function refused its arguments.
var (
	ExprFunctionNull      = with1[string]("expr.function_null", "The function {name}() was given null.")
	ExprFunctionBadValues = with1[string]("expr.function_bad_values", "The function {name}() cannot work with the values that it was given.")
	ExprNotJSON           = fixed("expr.not_json", "The function fromJSON() was given text that is not JSON.")
	ExprNotPairs          = fixed("expr.not_pairs", "The function fromPairs() needs lists of one key and one value.")
	ExprBadSortOrder      = fixed("expr.bad_sort_order", `The order of a sort must be "asc" or "desc".`)
)

// Something that an expression refers to is not there.
var (
	ExprArgumentAbsent   = with1[string]("expr.argument_absent", "No value was given for {name}, but it is needed here.")
	ExprVariableUnset    = with1[string]("expr.variable_unset", "The environment variable {name} is not set.")
	ExprDataLacks        = with1[string]("expr.data_lacks", "The data has no {reference}, but it is needed here.")
	ExprDataLacksUnnamed = fixed("expr.data_lacks_unnamed", "The data lacks a field or an element that is needed here.")
)

// A result does not fit into text or an address. The first two are the subjects of the others.
var (
	ExprValueOf        = with1[string]("expr.value_of", "The value of {source}")
	ExprValueFor       = with1[string]("expr.value_for", "The value for {argument}")
	ExprEmpty          = with1[Message]("expr.empty", "{subject} is empty, but it is needed here.")
	ExprPathWrongKind  = with2[Message, Message]("expr.path_wrong_kind", "{subject} is {found}, which cannot be part of an address.")
	ExprPathEmpty      = with1[Message]("expr.path_empty", "{subject} cannot be empty, because it is part of an address.")
	ExprPathDots       = with1[Message]("expr.path_dots", "{subject} cannot be empty or only dots, because it is part of an address.")
	ExprPathOpenEscape = fixed("expr.path_open_escape", "The path has a % that a value would turn into an escape; write it as %25.")
)
