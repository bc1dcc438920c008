version: 1
limits: {messages_per_user: 0, model_calls: 0, tool_calls: 600, open_confirmations: 0}

roles:
  finance: [sim:user:fay, sim:user:finn, sim:user:fred]
  oncall: [sim:user:finn]
  leads: [sim:user:eve]

apis:
  shop:
    base_url: http://127.0.0.1:1
    timeout: 3s
    retry: {attempts: 1}
    circuit: {failures: 5, reset: 5s}

x-input: &input
  type: object
  properties: {ticket: {type: string}, amount: {type: integer}}
  required: [ticket, amount]

x-body: &body
  ticket: ${{ args.ticket }}
  amount: ${{ args.amount }}

tools:
  get_ticket:
    description: Read a ticket.
    routable: false
    input: {type: object, properties: {ticket: {type: string}}, required: [ticket]}
    request:
      api: shop
      method: GET
      path: /tickets/${{ args.ticket }}

  refund:
    description: Refund a ticket.
    input: *input
    needs:
      ticket:
        tool: get_ticket
        args:
          ticket: ${{ args.ticket }}
        ttl: 0s
    request: {api: shop, method: POST, path: /refunds, idempotency_header: Idempotency-Key, body: *body}
    approval:
      summary: Refund ${{ args.amount }} of ${{ needs.ticket.total }}
      ttl: 1m
      rules:
        - when: ${{ args.amount > 500 }}
          approvers: [finance]
          quorum: 2
          channel: sim:channel:finance

  payout:
    description: Pay a ticket out.
    input: *input
    request: {api: shop, method: POST, path: /payouts, body: *body}
    send_at: '${{ args.ticket endsWith "0" || args.ticket endsWith "5" ? now() + duration("20s") : nil }}'
    late: 20s
    approval:
      ttl: 1m
      rules:
        - when: ${{ args.amount > 500 }}
          approvers: [finance]
          quorum: 2
    settle:
      tool: get_ticket
      args:
        ticket: ${{ args.ticket }}
      succeeded: ${{ body.paid }}
    follow:
      tool: get_ticket
      args:
        ticket: ${{ args.ticket }}
      succeeded: ${{ body.paid }}
      every: 5s
      timeout: 30s

  grant:
    description: Grant a ticket.
    input: *input
    request: {api: shop, method: POST, path: /grants, body: *body}
    approval:
      ttl: 1m
      override: {roles: [oncall]}
      rules:
        - when: ${{ args.amount == 700 }}
          deny: Too much.
        - approvers: [finance]
          remind: 20s
          escalate: {after: 15s, to: [leads]}
        - stage: 2
          people: [sim:user:fred, sim:user:eve]
          notify: direct
