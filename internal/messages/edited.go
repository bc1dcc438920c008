package messages

// What an editor is told whose new card is not where they are.
var (
	EditedElsewhere    = with1[string]("card.edited_elsewhere", "Your change made a new card, which is not in this conversation. It is where {name} asked for it.")
	EditedForApprovers = fixed("card.edited_for_approvers", "Your change made a new card, which is not in this conversation. It is in its approvers' channel.")
)
