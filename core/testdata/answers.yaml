version: 1
apis:
  towns: {base_url: TOWNS}
tools:
  get_town:
    description: Read the town.
    request: {api: towns, method: GET, path: /town}
  list_towns:
    description: List the towns.
    request: {api: towns, method: GET, path: /towns}
    response: {items: "${{ body.towns }}"}
  visit:
    description: Visit a town.
    needs:
      town:
        tool: list_towns
        ttl: 10m
        choose: {items: "${{ body?.towns }}", id: "${{ item.id }}", label: "${{ item.name }}"}
    request: {api: towns, method: POST, path: "/visits/${{ needs.town.id }}"}
  copy:
    description: Copy the town.
    needs:
      town: {tool: get_town}
    request: {api: towns, method: POST, path: /copy, body: {name: "${{ toBase64(needs.town.name) }}"}}
  add:
    description: Add a town.
    input: {type: object, properties: {name: {type: string}}, required: [name]}
    request: {api: towns, method: POST, path: /add, body: {name: "${{ args.name }}"}}
  add_twice:
    description: Add a town, and then its twin.
    steps:
      - {id: first, tool: add, args: {name: Lyon}}
      - {id: second, tool: add, args: {name: "${{ steps.first.name }}"}}
