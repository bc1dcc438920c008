# The configuration under which database.sql was stored. Neither may ever change.
# Its times are long so that nothing in the dump expires.
version: 1
roles:
  finance: [http:user:fay, http:user:finn]
apis:
  shop:
    base_url: https://shop.example.com
    auth: {type: user}
    circuit: {failures: 0}
tools:
  list_orders:
    description: List the orders.
    request: {api: shop, method: GET, path: /orders}
  refund:
    description: Refund an amount.
    input:
      type: object
      properties: {amount: {type: number}}
      required: [amount]
    request:
      api: shop
      method: POST
      path: /refunds
      idempotency_header: Idempotency-Key
      body:
        amount: ${{ args.amount }}
    approval:
      ttl: 876000h
      rules:
        - when: ${{ args.amount > 500 }}
          approvers: [finance]
    follow:
      tool: list_orders
      succeeded: ${{ len(body) == args.amount }}
      every: 1s
      timeout: 876000h
