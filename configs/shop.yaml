# yaml-language-server: $schema=../core/config/schema.json
#
# The shop behind `bot demo`. Anyone can look up orders and confirm a small
# refund of their own; a large one waits for two people from finance, in
# an approvals channel too.
# collect_returns is a plan: several writes under one approval.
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
      requester_alone: true
      rules:
        - when: ${{ args.amount > 500 }}
          why: over 500 EUR
          approvers: [finance]
          quorum: 2
          channel: http:channel:approvals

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
      requester_alone: true
      fields:
        Customer: ${{ args.email }}
        Status: ${{ needs.order.status }} → cancelled

  collect_returns:
    title: Collect returns
    description: Book a courier to collect goods that are being returned.
    hints:
      - send a courier
      - arrange a pickup
    input:
      type: object
      properties:
        email: *email
      required: [email]
    needs:
      items:
        tool: list_orders
        args:
          email: ${{ args.email }}
        choose:
          items: ${{ body.orders }}
          id: ${{ item.id }}
          label: ${{ item.product }}, ${{ item.status }}
          many: 20
    steps:
      - id: pickup
        tool: book_pickup
        args:
          email: ${{ args.email }}
      - id: parcels
        tool: add_parcel
        each: ${{ needs.items }}
        args:
          pickup_id: ${{ steps.pickup.id }}
          order_id: ${{ item.id }}
          product: ${{ item.product }}
    on_failure: undo
    approval:
      summary: Collect returns from ${{ args.email }}

  book_pickup:
    title: Book a pickup
    routable: false
    input:
      type: object
      properties:
        email: *email
      required: [email]
    request:
      api: shop
      method: POST
      path: /pickups
      body:
        email: ${{ args.email }}
    response:
      error: ${{ body.message }}
    undo:
      tool: call_off_pickup
      args:
        pickup_id: ${{ body.id }}

  add_parcel:
    title: Add a parcel
    routable: false
    input: &parcel
      type: object
      properties:
        pickup_id: {type: integer}
        order_id: {type: integer}
        product: {type: string}
      required: [pickup_id, order_id, product]
    request:
      api: shop
      method: PUT
      path: /pickups/${{ args.pickup_id }}/orders/${{ args.order_id }}
    response:
      error: ${{ body.message }}
    undo:
      tool: remove_parcel
      args:
        pickup_id: ${{ args.pickup_id }}
        order_id: ${{ args.order_id }}
        product: ${{ args.product }}
    approval:
      summary: Add ${{ args.product }} to the pickup

  remove_parcel:
    title: Remove a parcel
    routable: false
    effect: write
    input: *parcel
    request:
      api: shop
      method: DELETE
      path: /pickups/${{ args.pickup_id }}/orders/${{ args.order_id }}
    response:
      error: ${{ body.message }}
    approval:
      summary: Take ${{ args.product }} off the pickup

  call_off_pickup:
    title: Call the pickup off
    routable: false
    effect: write
    input:
      type: object
      properties:
        pickup_id: {type: integer}
      required: [pickup_id]
    request:
      api: shop
      method: DELETE
      path: /pickups/${{ args.pickup_id }}
    response:
      error: ${{ body.message }}
