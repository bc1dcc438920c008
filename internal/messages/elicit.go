package messages

// MCPNotChosen comes before a menu's options.
var MCPNotChosen = fixed("mcp.not_chosen", "The client gave no choice. Either its person declined, or it asked nobody. Go on only if they still want this.")
