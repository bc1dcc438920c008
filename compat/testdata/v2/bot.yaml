# The configuration under which database.sql was stored. Neither may ever change.
# Its times are long so that nothing in the dump expires.
version: 1
roles:
  finance: [http:user:fay, http:user:finn]
apis:
  shop:
    base_url: https://shop.example.com
    auth: {type: user}
lookups:
  order:
    tool: list_orders
    choose:
      items: ${{ body }}
      id: ${{ item.id }}
      label: ${{ item.product }}
    ttl: 876000h
    remember: 876000h
tools:
  list_orders:
    description: List the orders.
    request: {api: shop, method: GET, path: /orders}
    response: {private: [card_number]}
  refund_order:
    description: Refund an order.
    input:
      type: object
      properties: {amount: {type: number}, pin: {type: string}}
      required: [amount]
    sensitive: [pin]
    needs:
      order: {use: order}
    request:
      api: shop
      method: POST
      path: /${{ context.tenant }}/orders/${{ needs.order.id }}/refunds
      idempotency_header: Idempotency-Key
      body:
        amount: ${{ args.amount }}
        pin: ${{ args.pin }}
        at: ${{ now() }}
        reference: ${{ uuid() }}
    approval:
      summary: Refund ${{ args.amount }} for ${{ needs.order.product }}
      ttl: 876000h
      rules:
        - when: ${{ args.amount > 500 }}
          approvers: [finance]
          quorum: 2
