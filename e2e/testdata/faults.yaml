version: 1
limits: {messages_per_user: 10000000, tool_calls: 10000000, model_calls: 10000000, open_confirmations: 100000}
models:
  routing: {provider: openai, model: stub, base_url: "${{ env.STUB_URL }}/v1"}
apis:
  tickets:
    base_url: ${{ env.STUB_URL }}
    timeout: 3s
    circuit: {failures: 0}

x-id: &id {type: object, properties: {id: {type: string}}, required: [id]}
x-ids: &ids {type: object, properties: {ids: {type: array, items: {type: string}}}, required: [ids]}
x-request: &request {api: tickets, method: POST, path: /tickets, body: {id: "${{ args.id }}"}}
x-steps: &steps
  - {id: steps, tool: open, each: "${{ args.ids }}", args: {id: "${{ item }}"}}

tools:
  create_ticket:
    description: Create a ticket.
    input:
      type: object
      properties: {id: {type: string}, title: {type: string}}
      required: [id, title]
    request: {api: tickets, method: POST, path: /tickets, body: {id: "${{ args.id }}", title: "${{ args.title }}"}}
    approval:
      summary: Ticket ${{ args.id }}

  open_or_stop: {description: Open or stop., input: *ids, steps: *steps}
  open_or_continue: {description: Open or go on., input: *ids, steps: *steps, on_failure: continue}
  open_or_undo: {description: Open or roll back., input: *ids, steps: *steps, on_failure: undo}

  lend:
    description: Open for a while.
    input:
      type: object
      properties: {ids: {type: array, items: {type: string}}, period: {type: string}}
      required: [ids, period]
    request: {api: tickets, method: POST, path: /tickets, body: {id: "${{ args.ids[0] }}"}}
    undo: {tool: close, args: {id: "undo ${{ args.ids[0] }}"}, after: "${{ args.period }}"}

  open:
    routable: false
    input: *id
    request: *request
    undo: {tool: close, args: {id: "undo ${{ args.id }}"}}

  close: {routable: false, input: *id, request: *request}
