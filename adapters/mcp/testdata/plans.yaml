version: 1
people:
  dana: [slack:user:U_DANA]
agents:
  coder: {token_env: CODER_TOKEN, acts_for: dana, channel: slack:channel:C_OPS}
apis:
  shop:
    base_url: ${{ env.API }}
tools:
  list_orders:
    routable: false
    request: {api: shop, method: GET, path: /orders}
    response: {private: [card_number]}
  refund:
    routable: false
    input: {type: object, properties: {id: {type: integer}, amount: {type: integer}}}
    request: {api: shop, method: POST, path: "/orders/${{ args.id }}/refunds", body: {amount: "${{ args.amount }}"}}
  refund_orders:
    description: Refund several orders.
    input: {type: object, properties: {amount: {type: integer, default: 5}}}
    needs:
      orders:
        tool: list_orders
        choose: {items: "${{ body }}", id: "${{ item.id }}", label: "${{ item.product }}", many: 10}
    steps:
      - {id: refunds, tool: refund, each: "${{ needs.orders }}", args: {id: "${{ item.id }}", amount: "${{ args.amount }}"}}
    on_failure: continue
  refund_amounts:
    description: Refund one order several times.
    input: {type: object, properties: {amounts: {type: array}}}
    steps:
      - {id: refunds, tool: refund, each: "${{ args.amounts }}", args: {id: 1, amount: "${{ item }}"}}
  open_door:
    description: Open the door for an hour.
    request: {api: shop, method: PUT, path: /door}
    undo: {tool: shut_door, after: 1h}
  shut_door:
    routable: false
    effect: destructive
    request: {api: shop, method: DELETE, path: /door}
  release:
    description: Allow a release.
    effect: gate
