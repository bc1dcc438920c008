version: 1
limits: {messages_per_user: 0}
apis:
  tickets:
    base_url: ${{ env.STUB_URL }}
x-input: &input {type: object, properties: {id: {type: string}}, required: [id]}
x-request: &request {api: tickets, method: POST, path: /tickets, body: {id: "${{ args.id }}"}}
tools:
  create_ticket: {input: *input, request: *request}

  create_tickets:
    input: {type: object, properties: {ids: {type: array, items: {type: string}}}, required: [ids]}
    steps:
      - {id: tickets, tool: create_ticket, each: "${{ args.ids }}", args: {id: "${{ item }}"}}

  lend_ticket:
    input: {type: object, properties: {id: {type: string}, period: {type: string}}, required: [id, period]}
    request: *request
    undo: {tool: create_ticket, args: {id: "undo ${{ args.id }}"}, after: "${{ args.period }}"}
