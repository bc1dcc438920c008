version: 1
limits: {messages_per_user: 0, tool_calls: 0, model_calls: 0}

people:
  dana: [http:user:dana, slack:user:U_DANA]
  fay: [http:user:fay, slack:user:U_FAY]
roles:
  finance: [http:user:fay, http:user:finn, http:user:fred, slack:group:S_FINANCE]
  oncall: [http:user:olga, slack:group:S_ONCALL]
  pair: [http:user:fay, http:user:finn]
agents:
  coder: {token_env: CODER_TOKEN, acts_for: dana, channel: slack:channel:C_OPS}
  cron: {token_env: CRON_TOKEN, approvers: [finance], channel: slack:channel:C_OPS}

apis:
  shop:
    base_url: ${{ env.API }}
    auth: {type: bearer, token_env: SHOP_TOKEN}
    retry: {attempts: 1}
    circuit: {failures: 3, reset: 30s}
  mine:
    base_url: ${{ env.API }}
    auth: {type: user}
    retry: {attempts: 1}

x-email: &email {type: string, format: email, title: Customer email}

lookups:
  order:
    tool: list_orders
    args:
      email: ${{ args.email }}
    choose:
      items: ${{ body.orders }}
      id: ${{ item.id }}
      label: ${{ item.product }}, ${{ item.total }} EUR
    fills:
      order_id: ${{ item.id }}
    refresh_on: [409]

tools:
  list_orders:
    description: List a customer's orders.
    input: {type: object, properties: {email: *email}, required: [email]}
    request:
      api: shop
      method: GET
      path: /orders
      query:
        email: ${{ args.email }}
    response:
      private: [card_number]

  refund_order:
    title: Refund an order
    description: Refund all or part of a customer's order.
    input:
      type: object
      properties:
        email: *email
        amount: {type: number, exclusiveMinimum: 0}
        reason: {type: string}
        order_id: {type: integer}
      required: [email, amount, order_id]
    needs:
      order: {use: order}
    request:
      api: shop
      method: POST
      path: /orders/${{ args.order_id }}/refunds
      idempotency_header: Idempotency-Key
      body:
        amount: ${{ args.amount }}
        reason: ${{ args.reason }}
        currency: EUR
        at: ${{ now() }}
    response:
      private: [card_number]
    approval:
      summary: Refund ${{ args.amount }} of ${{ needs.order.total }} EUR for ${{ needs.order.product }}
      ttl: 4h
      rules:
        - when: ${{ args.amount > 500 }}
          approvers: [finance]
          quorum: 2

  charge_card:
    description: Charge the card behind an order again.
    input: {type: object, properties: {email: *email, order_id: {type: integer}}, required: [email, order_id]}
    needs:
      order: {use: order}
    request:
      api: shop
      method: POST
      path: /charges
      body:
        card: ${{ needs.order.card_number }}

  purge_cache:
    description: Purge the cache.
    effect: destructive
    allow: {roles: [oncall], channels: [http:channel:ops, slack:channel:C_OPS]}
    request: {api: shop, method: DELETE, path: /cache}

  rotate_keys:
    description: Rotate signing keys.
    request: {api: shop, method: POST, path: /keys}
    approval:
      rules: [{approvers: [pair], quorum: 2}]

  release:
    description: Release a build.
    input: {type: object, properties: {risk: {type: integer}}}
    request: {api: shop, method: POST, path: /releases}
    approval:
      rules:
        - when: ${{ args.risk > 1 }}
          approvers: [finance]
          channel: slack:channel:C_RELEASE

  get_flag:
    description: Read a feature flag.
    routable: false
    request: {api: shop, method: GET, path: /flag}

  set_flag:
    description: Change a feature flag's rollout.
    input:
      type: object
      properties: {percent: {type: integer}, passphrase: {type: string}}
      required: [percent]
    sensitive: [passphrase]
    needs:
      flag: {tool: get_flag, ttl: 0s}
    request:
      api: shop
      method: PATCH
      path: /flag
      headers:
        If-Match: ${{ headers.flag.etag }}
      body:
        percent: ${{ args.percent }}
        passphrase: ${{ args.passphrase }}
    approval:
      fields:
        Rollout: ${{ needs.flag.percent }}% → ${{ args.percent }}%
    settle:
      tool: get_flag
      succeeded: ${{ body.percent == args.percent }}
    follow:
      tool: get_flag
      succeeded: ${{ body.percent == args.percent }}
      failed: ${{ body.percent < 0 }}
      every: 5s
      timeout: 1m

  my_notes:
    description: List my private notes.
    request: {api: mine, method: GET, path: /notes}
