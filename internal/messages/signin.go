package messages

// Signing in to an API, and tokens that come with a call.
var (
	SignInNeeded     = with1[string]("signin.needed", "This needs you to sign in to {api}.")
	SignInAgain      = with1[string]("signin.again", "Your sign-in to {api} has ended. Sign in again.")
	SignInEnded      = with2[string, string]("signin.ended_for_requester", "{name} must first sign in to {api} again. Nothing was sent.")
	SignInNotRenewed = with1[string]("signin.not_renewed", "The sign-in to {api} could not be renewed just now. Nothing was sent, so it is safe to try again.")
	SignInLink       = with1[string]("signin.link", "Open this link to sign in to {api}. It works once, for ten minutes. Do not pass it on.")
	SignInWhich      = with1[Message]("signin.which", `Say "connect" and the name of the API: {apis}.`)

	SignInTitle    = with1[string]("signin.title", "Sign in to {api}")
	SignInWhose    = with1[string]("signin.whose", "This chat account will be able to act as you in {api}:")
	SignInName     = fixed("signin.name", "Name")
	SignInAccount  = fixed("signin.account", "Account")
	SignInWarning  = fixed("signin.warning", "Go on only if that account is yours and you asked for this link yourself. If someone sent it to you, close this page: they would get your access.")
	SignInContinue = fixed("signin.continue", "Continue")
	SignInDone     = fixed("signin.done", "You can close this page and go back to your conversation. If no answer is there, ask again.")

	SignInNotConnected = fixed("signin.not_connected", "Not connected")
	SignInLinkOver     = fixed("signin.link_over", "This link has been used, or has expired. Ask the bot to connect again.")
	SignInOtherBrowser = fixed("signin.other_browser", "A sign-in must start and end in one browser, with cookies allowed. If someone sent you this address, close the page and tell them nothing that it shows.")
	SignInDeclined     = with1[string]("signin.declined", "The sign-in to {api} was declined. To try again, ask the bot for a new link.")
	SignInNoToken      = with1[string]("signin.no_token", "The sign-in to {api} gave no token. Ask the bot for a new link. If it happens again, the bot's log says why.")
	SignInUnavailable  = fixed("signin.unavailable", "The bot cannot reach its database. Try again in a moment.")

	AgentCarriesNoToken = fixed("token.agent_carries", "An agent cannot give a person's token.")
)
