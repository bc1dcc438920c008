package messages

// What became of a file.
var (
	FileNotHere    = fixed("file.not_here", "I cannot send files on this platform.")
	FileRefused    = fixed("file.refused", "I could not send the file.")
	FileInDoubt    = fixed("file.in_doubt", "The file may not have arrived. If it has not, ask for it again.")
	FileSentDirect = fixed("file.sent_direct", "I sent it to you in a direct message.")
	FileSaved      = with1[string]("file.saved", "Saved as {path}")
	FileNotSaved   = with1[string]("file.not_saved", "I could not save the file: {cause}")
)
