package adapters

import "github.com/countersign-bot/countersign/core"

// caller is the event's sender, as the engine knows them on the named platform.
func (e Event) caller(platform string) core.Caller {
	return core.Caller{
		Platform: platform,
		User:     e.From.User, Name: e.From.Name, Timezone: e.From.Timezone, Locale: e.From.Locale,
		Groups: e.From.Groups, External: e.From.External,
		Workspace: e.Place.Workspace, Channel: e.Place.Channel, Thread: e.Place.Thread, Direct: e.Direct,
	}
}

// withoutChannel leaves it to the engine to find the conversation in which a prompt was asked.
func withoutChannel(caller core.Caller) core.Caller {
	caller.Channel, caller.Thread, caller.Direct = "", "", false
	return caller
}
