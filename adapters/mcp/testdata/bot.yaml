version: 1
people:
  dana: [slack:user:U_DANA]
roles:
  admins: [slack:user:U_ADMIN]
agents:
  coder: {token_env: CODER_TOKEN, acts_for: dana, channel: slack:channel:C_OPS}
  cron: {token_env: CRON_TOKEN, approvers: [admins]}
apis:
  shop:
    base_url: ${{ env.API }}
tools:
  list_orders:
    description: List the orders.
    request: {api: shop, method: GET, path: /orders}
    response: {private: [card_number]}
  refund_order:
    description: Refund an order.
    input:
      type: object
      properties: {amount: {type: integer}, order_id: {type: integer}}
      required: [amount, order_id]
    needs:
      order:
        tool: list_orders
        choose:
          items: ${{ body }}
          id: ${{ item.id }}
          label: ${{ item.product }}
        fills:
          order_id: ${{ item.id }}
    request:
      api: shop
      method: POST
      path: /orders/${{ args.order_id }}/refunds
      body:
        amount: ${{ args.amount }}
    approval:
      summary: Refund ${{ args.amount }} for ${{ needs.order.product }}
  purge_cache:
    description: Purge the cache.
    effect: destructive
    request: {api: shop, method: DELETE, path: /cache}
  list_salaries:
    description: List salaries.
    allow: {roles: [admins]}
    request: {api: shop, method: GET, path: /salaries}
