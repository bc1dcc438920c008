package retrieve

// senses joins the stems of the English verbs for the operations that nearly every API has.
var senses = senseKeys(
	"get list show view display fetch retrieve see",
	"find search lookup look locate",
	"create add new make",
	"update change edit modify",
	"delete remove erase",
)

func senseKeys(groups ...string) map[string]key {
	keys := map[string]key{}
	for _, group := range groups {
		for _, verb := range Words(group) {
			keys[stem(verb)] = stemKey(group)
		}
	}
	return keys
}
