package config

import "testing"

func TestName(t *testing.T) {
	same(t, "absent", mustParse(t, shopAPI+oneTool("a"), testOptions).Name, "default")
	same(t, "given", mustParse(t, "name: Shop-2.eu\n"+shopAPI+oneTool("a"), testOptions).Name, "Shop-2.eu")
	wantProblems(t, "name: ‸my shop\n"+shopAPI+oneTool("a"), testOptions, "name must be up to 64")
}
