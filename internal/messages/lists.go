package messages

// A lookup's list that was cut short.
var (
	PickNotAmongRead = with1[string]("lookup.pick_unread", "The list is longer than I may read, and the earlier pick is not in the part that I read: {label}.")
)

// A result that is longer than a page.
var (
	ShowingRange  = with3[int, int, int]("result.showing_range", "Showing {first} to {last} of {total}.")
	HowToSeeMore  = fixed("result.how_more", `Say "more" for the next, or "csv" for a file of them all.`)
	NoMoreResults = fixed("result.no_more", "There are no more results to show.")
	NoListToGoOn  = fixed("result.no_list", "There is no list to go on with. Ask for it again.")
	FileHolds     = with2[string, int]("result.file", "{file} holds {count} result.", "{file} holds {count} results.")
	FileIsCut     = with1[int]("result.file_cut", "{count} more did not fit.")
)

// An inbox that goes on.
var (
	InboxGoesOn        = fixed("inbox.goes_on", "There are more. Press More to see them.")
	InboxHeadingOfMany = with2[Message, int]("inbox.heading_of_many", "{section} (more than {count})")
	InboxSeeAll        = fixed("inbox.see_all", `Send me "pending" to go through them all.`)
	InboxMoreUncounted = fixed("inbox.more_uncounted", "More will show here as these are decided.")
	HTTPInboxGoesOn    = fixed("http.inbox_goes_on", `There are more. Call again with this "cursor" for the next page.`)
	HTTPBadCursor      = fixed("http.bad_cursor", `The field "cursor" must be one that this route gave.`)
	ConsoleTakesMore   = fixed("console.takes_more", "[more]")
	ConsoleListGoesOn  = fixed("console.list_goes_on", "There are more: /pending more lists them.")
	ConsoleListEnded   = fixed("console.list_ended", "There are no more. /pending starts again.")
)
