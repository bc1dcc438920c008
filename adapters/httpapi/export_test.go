package httpapi

// Routes lists the routes that take a body, as in "POST /v1/chat".
func Routes() (all []string) {
	for path, methods := range routes {
		for method := range methods {
			all = append(all, method+" "+path)
		}
	}
	return all
}

// ShownToAgent is for results that are too large to make through an engine quickly.
var ShownToAgent = shownToAgent
