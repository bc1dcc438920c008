package main

import (
	"strings"
	"testing"
)

const petsDocument = `openapi: 3.0.3
info: {title: Pets, version: "1"}
paths:
  /pets:
    get: {operationId: listPets, summary: List the pets., tags: [pets], responses: {"200": {description: The pets.}}}
  /pets/{id}:
    delete:
      operationId: deletePet
      summary: Delete a pet.
      parameters: [{name: id, in: path, required: true, schema: {type: integer}}]
      responses: {"204": {description: Gone.}}
  /owners:
    get: {operationId: listOwners, parameters: [{$ref: "#/components/parameters/missing"}]}
`

func TestImportWritesAConfigurationThatPassesCheck(t *testing.T) {
	t.Parallel()
	p := newPlace(t)
	p.write("pets.yaml", petsDocument)
	imported, said := p.bot(0, "import", "openapi", "pets.yaml", "--base-url", "http://127.0.0.1:1")
	contains(t, imported, "list_pets:", "delete_pet:", "effect: destructive")
	contains(t, said, "left out: ", "/owners", "names nothing", "Imported 2 of 3 operations.")
	p.write("bot.yaml", imported)
	p.bot(0, "check")

	p.stdin = petsDocument
	selected, _ := p.bot(0, "import", "openapi", "-", "--base-url", "http://127.0.0.1:1", "--tag", "pets")
	if !strings.Contains(selected, "list_pets:") || strings.Contains(selected, "delete_pet") {
		t.Errorf("the tag selected:\n%s", selected)
	}
}

func TestImportRefusesWhatIsNoLocalDocument(t *testing.T) {
	t.Parallel()
	p := newPlace(t)
	p.write("other.yaml", "name: other")
	for _, test := range []struct {
		spec string
		code int
		says string
	}{
		{"absent.yaml", 1, "cannot read absent.yaml"},
		{"other.yaml", 1, "not a Swagger 2 or OpenAPI 3 document"},
		{"http://127.0.0.1:1/pets.yaml", 2, "nothing is fetched"},
	} {
		out, said := p.bot(test.code, "import", "openapi", test.spec)
		if contains(t, said, test.says); out != "" {
			t.Errorf("%s wrote %q", test.spec, out)
		}
	}
}
