version: 1
roles:
  finance: [http:user:fay, http:user:finn]
apis:
  shop:
    base_url: ${{ env.SHOP_URL }}
lookups:
  order:
    tool: list_orders
    choose: {items: "${{ body }}", id: "${{ item.id }}", label: "${{ item.product }}"}
tools:
  list_orders:
    description: List the orders.
    request: {api: shop, method: GET, path: /orders}
  refund:
    description: Refund an order.
    input: {type: object, properties: {amount: {type: number}, pin: {type: string}}, required: [amount, pin]}
    sensitive: [pin]
    needs:
      order: {use: order}
    request:
      api: shop
      method: POST
      path: /orders/${{ needs.order.id }}/refunds
      body: {amount: "${{ args.amount }}", pin: "${{ args.pin }}"}
    approval:
      rules:
        - {approvers: [finance], quorum: 2}
  reopen:
    description: Reopen the shop.
    request: {api: shop, method: POST, path: /open}
