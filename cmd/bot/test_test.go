package main

import (
	"strings"
	"testing"
)

const (
	petsConfig = `version: 1
apis:
  pets: {base_url: "http://127.0.0.1:1"}
tools:
  list_pets:
    description: List the pets.
    request: {api: pets, method: GET, path: /pets}
`
	petsConversation = `api:
  - request: GET /pets
    body: [{name: Rex}]
conversations:
  - name: the pets are listed
    steps:
      - run: list_pets
        expect: {says: [Rex]}
`
)

func TestTestCommandPlaysConversationsAndFailsWithThem(t *testing.T) {
	t.Parallel()
	p := newPlace(t)
	p.write("pets.yaml", petsConfig)
	_, said := p.bot(1, "test", "-c", "pets.yaml")
	contains(t, said, "there is no pets.test.yaml")

	p.write("pets.test.yaml", petsConversation)
	out, _ := p.bot(0, "test", "-c", "pets.yaml")
	contains(t, out, "1 passed, 0 failed")

	p.write("wrong.yaml", strings.Replace(petsConversation, "says: [Rex]", "says: [Tom]", 1))
	out, _ = p.bot(1, "test", "-c", "pets.yaml", "pets.test.yaml", "wrong.yaml")
	contains(t, out, "the pets are listed", "Tom", "1 passed, 1 failed")
}
