# How conversations stay coherent across turns, over configs/shop.yaml with refresh_on added.
api:
  - request: GET /orders
    body:
      orders:
        - {id: 7001, product: Keyboard, total: 800, refunded: 0, status: shipped}
        - {id: 7002, product: Mouse, total: 40, refunded: 15, status: paid}
  - request: GET /orders/7002
    body: {id: 7002, product: Mouse, status: paid}
  - request: POST /orders/7001/refunds
  - request: POST /orders/7002/refunds

conversations:
  - name: a side question about the options keeps the menu and its expiry
    steps:
      - &ask
        say: give kim@example.com five euros
        model: [{call: refund_order, args: {email: kim@example.com, amount: 5}}]
      - wait: 10m
      - say: how much of the second was refunded?
        model: [{text: 15 EUR.}]
        expect: {status: replied, says: 15 EUR., model_sees: [Mouse, refunded], reads: []}
      - wait: 6m
      - pick: Mouse
        expect: {error: stale}

  - name: a side question that runs a read keeps the menu
    steps:
      - *ask
      - &aside
        say: has 7002 shipped?
        model: [{call: get_order, args: {order_id: 7002}}]
        expect: {status: completed, says: paid}
      - say: the cheaper one
        model: [{call: Choose, args: {option: 2}}]
        expect: {card: {summary: Refund 5 EUR for Mouse}}

  - name: a side question keeps the pending input
    steps:
      - say: a refund for kim@example.com
        model: [{call: refund_order, args: {email: kim@example.com}}]
        expect: {missing: amount}
      - *aside
      - say: "٢٠"
      - pick: Mouse
        expect: {card: {summary: Refund 20 EUR for Mouse}}

  - name: a side question keeps the card and its expiry
    steps:
      - *ask
      - pick: Mouse
      - wait: 1h
      - *aside
      - say: "yes"
        expect: {status: needs_confirmation, card: {number: 1, state: pending, expires_in: 3h}}

  - name: a correction keeps the other values and the pick, and replaces the card
    steps:
      - *ask
      - pick: Mouse
      - say: make it 20
        model: [{call: Amend, args: {amount: 20}}]
        expect: {reads: [], card: {summary: Refund 20 EUR for Mouse, fields: {Customer: kim@example.com}}}
      - press: approve
        card: 1
        expect: {error: stale}
      - press: approve
        expect: {write: {body: {amount: 20, currency: EUR}}}

  - name: a correction redoes the lookup that depends on it
    steps:
      - *ask
      - pick: Mouse
      - say: no, it was for lee@example.com
        model: [{call: Amend, args: {email: lee@example.com}}]
        expect: {status: needs_selection, reads: "GET /orders?email=lee@example.com", card: {number: 1, state: superseded}}
      - pick: Keyboard
        expect: {card: {summary: Refund 5 EUR for Keyboard}}

  - name: a second request is a second card
    steps:
      - *ask
      - pick: Mouse
      - *ask
      - pick: Keyboard
      - {press: approve, card: 1, expect: {write: {request: POST /orders/7002/refunds}}}
      - {press: approve, card: 2, expect: {write: {request: POST /orders/7001/refunds}}}

  - name: cancel, an option's number and its label need no model
    steps:
      - *ask
      - {say: Cancel, expect: {status: cancelled}}
      - *ask
      - {say: "2", expect: {card: {summary: Refund 5 EUR for Mouse}}}
      - *ask
      - {say: "keyboard, 800 eur", expect: {card: {summary: Refund 5 EUR for Keyboard}}}

  - name: a preference already stated picks its option, and back picks again
    steps:
      - say: refund kim@example.com 5 for the mouse
        model: [{call: refund_order, args: {email: kim@example.com, amount: 5}}]
        expect: {says: Using Mouse, card: {summary: Refund 5 EUR for Mouse}}
      - say: back
        expect: {options: ["Keyboard, 800 EUR", "Mouse, 40 EUR"], card: {number: 1, state: superseded}}

  - name: a preference that two options match picks neither
    steps:
      - say: refund kim@example.com 5 for the mouse or the keyboard
        model: [{call: refund_order, args: {email: kim@example.com, amount: 5}}]
        expect: {status: needs_selection}

  - name: a conflict refreshes the lookup and leads to a new card
    steps:
      - *ask
      - pick: Mouse
      - press: approve
        api:
          - {request: POST /orders/7002/refunds, status: 409}
          - {request: GET /orders, body: {orders: [{id: 7002, product: Mouse, total: 25}]}}
        expect:
          write: {request: POST /orders/7002/refunds}
          card: {number: 2, state: pending, fields: {Order total: 25 EUR}}

  - name: of several calls the first is taken, and the rest are named
    steps:
      - say: where is 7002, and cancel it
        model: [{call: get_order, args: {order_id: 7002}, also: cancel_order}]
        expect: {status: completed, says: "not done: Cancel an order"}

  - name: a provider's failure leaves the pending operation as it was
    steps:
      - *ask
      - {say: "which is older?", model: [{fail: true}], expect: {error: model_error}}
      - {pick: Mouse, expect: {status: needs_confirmation}}

  - name: a timeout is unknown, and a refused connection is not
    steps:
      - *ask
      - pick: Mouse
      - press: approve
        api: [{request: POST /orders/7002/refunds, fail: refused}]
        expect: {error: unavailable, write: {}}
      - press: retry
      - press: approve
        api: [{request: POST /orders/7002/refunds, fail: timeout}]
        expect: {status: unknown, write: {}}
      - {press: done, expect: {card: {state: succeeded}}}
