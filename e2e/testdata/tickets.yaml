version: 1
limits: {messages_per_user: 10000000, tool_calls: 10000000, model_calls: 10000000, open_confirmations: 100000}
models:
  routing: {provider: openai, model: stub, base_url: "${{ env.STUB_URL }}/v1"}
people:
  dana: [slack:user:U1]
agents:
  coder: {token_env: CODER_TOKEN, acts_for: dana, channel: slack:channel:C1}
apis:
  tickets:
    base_url: ${{ env.STUB_URL }}
tools:
  create_ticket:
    description: Create a ticket.
    input:
      type: object
      properties: {id: {type: string}, title: {type: string}}
      required: [id, title]
    request:
      api: tickets
      method: POST
      path: /tickets
      body:
        id: ${{ args.id }}
        title: ${{ args.title }}
    approval:
      summary: Ticket ${{ args.id }}
