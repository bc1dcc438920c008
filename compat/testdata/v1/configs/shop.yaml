# yaml-language-server: $schema=../core/config/schema.json
#
# The shop behind `bot demo`. Anyone can look up orders and confirm a small
# refund of their own; a large one waits for two people from finance.
version: 1

assistant:
  name: Shop assistant

roles:
  finance:
    - http:user:fay
    - http:user:finn

apis:
  shop:
    base_url: ${{ env.SHOP_URL }}
    auth:
      type: bearer
      token_env: SHOP_TOKEN

x-email: &email
  type: string
  format: email
  title: Customer email

lookups:
  order:
    tool: list_orders
    args:
      email: ${{ args.email }}
    choose:
      items: ${{ body.orders }}
      id: ${{ item.id }}
      label: ${{ item.product }}, ${{ item.total }} EUR
      facts:
        total: ${{ item.total }}
        refunded: ${{ item.refunded }}
        status: ${{ item.status }}
    fills:
      order_id: ${{ item.id }}

tools:
  list_orders:
    title: List orders
    description: List all the orders that a customer has placed.
    hints:
      - show the orders of a customer
      - what has this customer bought?
      - find their purchases
      - اعرض طلبات العميل
    keywords: [history]
    input:
      type: object
      properties:
        email: *email
      required: [email]
    request:
      api: shop
      method: GET
      path: /orders
      query:
        email: ${{ args.email }}
    response:
      items: ${{ body.orders }}
      show: [id, product, total, refunded, status]
      private: [card_number]

  get_order:
    title: Order details
    description: Look up the status and details of one order by its number.
    hints:
      - what is the status of order number
      - where is my parcel?
      - has it shipped?
      - حالة الطلب
    input:
      type: object
      properties:
        order_id: {type: integer, title: Order number}
      required: [order_id]
    request:
      api: shop
      method: GET
      path: /orders/${{ args.order_id }}
    response:
      error: ${{ body.message }}
      show: [id, product, total, refunded, status]
      private: [card_number]

  refund_order:
    title: Refund an order
    description: Refund some or all of what a customer paid.
    hints:
      - give the customer their money back
      - I need to issue a refund
      - استرجاع المبلغ
    keywords: [reimburse, repay]
    input:
      type: object
      properties:
        email: *email
        amount: {type: number, exclusiveMinimum: 0, description: In euros.}
        reason: {type: string, maxLength: 8000}
        order_id: {type: integer}
      required: [email, amount, order_id]
    needs:
      order: {use: order}
    request:
      api: shop
      method: POST
      path: /orders/${{ args.order_id }}/refunds
      body:
        amount: ${{ args.amount }}
        reason: ${{ args.reason }}
        currency: EUR
    response:
      error: ${{ body.message }}
      private: [card_number]
    approval:
      summary: Refund ${{ args.amount }} EUR for ${{ needs.order.product }}
      fields:
        Customer: ${{ args.email }}
        Order total: ${{ needs.order.total }} EUR
      ttl: 4h
      rules:
        - when: ${{ args.amount > 500 }}
          approvers: [finance]
          quorum: 2

  cancel_order:
    title: Cancel an order
    description: Cancel an order for good, so that it is never delivered.
    hints:
      - the customer no longer wants it
      - إلغاء الطلب
    keywords: [void, call off]
    effect: destructive
    input:
      type: object
      properties:
        email: *email
        order_id: {type: integer}
      required: [email, order_id]
    needs:
      order: {use: order}
    request:
      api: shop
      method: DELETE
      path: /orders/${{ args.order_id }}
    response:
      error: ${{ body.message }}
      private: [card_number]
    approval:
      summary: Cancel the order for ${{ needs.order.product }}
      fields:
        Customer: ${{ args.email }}
        Status: ${{ needs.order.status }} → cancelled
