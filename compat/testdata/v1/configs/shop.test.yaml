# Conversations for `bot test -c configs/shop.yaml`.
api:
  - request: GET /orders
    body:
      orders:
        - {id: 9007199254740993, product: Keyboard, total: 800, refunded: 0, status: shipped, card_number: "4111111111111111"}
        - {id: 7002, product: Mouse, total: 40, refunded: 0, status: paid, card_number: "4111111111111111"}
  - request: POST /orders/9007199254740993/refunds
    status: 201
    body: {id: 1, card_number: "4111111111111111"}
  - request: DELETE /orders/7002
    body: {id: 7002, status: cancelled}

conversations:
  - name: a small refund needs only its requester
    steps:
      - say: refund an order
        expect: {missing: [email, amount]}
      - say: kim@example.com
      - say: " 12.50 "
        expect:
          options: ["Keyboard, 800 EUR", "Mouse, 40 EUR"]
          reads: GET /orders?email=kim@example.com
      - pick: Keyboard
        expect:
          card: {summary: Refund 12.50 EUR for Keyboard, waiting: you}
      - press: approve
        expect:
          status: completed
          never_says: "4111111111111111"
          write:
            request: POST /orders/9007199254740993/refunds
            body: {amount: 12.50, currency: EUR}

  - name: a large refund needs two people from finance
    steps:
      - run: refund_order
        args: {email: kim@example.com, amount: 600}
      - pick: Keyboard
        expect:
          card: {waiting: 2 from finance}
      - press: approve
        expect: {error: forbidden}
      - as: fay
        press: approve
        expect:
          card: {waiting: 1 from finance}
      - as: finn
        press: approve
        expect:
          write:
            body: {amount: 600, currency: EUR}

  - name: cancelling an order asks once more
    steps:
      - say: cancel an order
      - say: kim@example.com
      - say: mouse
      - press: approve
        expect: {says: destructive}
      - press: confirm
        expect:
          write: {request: DELETE /orders/7002}

  - name: a list hides the card number
    steps:
      - say: show the orders of a customer
      - say: kim@example.com
        expect: {says: [Keyboard, "9007199254740993"], never_says: "4111111111111111"}

  - name: the shop's own reason for a refusal is shown
    api:
      - request: POST /orders/7002/refunds
        status: 422
        body: {message: Only 40 EUR is left to refund on this order.}
    steps:
      - run: refund_order
        args: {email: kim@example.com, amount: 45}
      - pick: Mouse
      - press: approve
        expect: {status: failed, says: Only 40 EUR is left, write: {}}
