package messages

// A lookup's list that was cut short.
var (
	PickNotAmongRead = with1[string]("lookup.pick_unread", "The list is longer than I may read, and the earlier pick is not in the part that I read: {label}.")
)
