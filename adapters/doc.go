// Package adapters is what chat platforms share. A [Platform] decodes what people
// do into an [Event], renders a [Message] or a [Form], and carries both. The [Hub]
// does the rest: it stores events before they are acknowledged, calls the engine,
// lays out cards, menus and forms within the platform's [Limits], and delivers
// them in order, with retries.
//
// It decides nothing about an approval: a card's buttons are its [core.Confirmation]'s
// Actions, and the engine checks whoever presses one. Any replica can take any event.
//
// Package adaptertest checks a platform against the same conversations as Slack and Discord.
package adapters
