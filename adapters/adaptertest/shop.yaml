# The suite's tools. PLATFORM, USER1, USER2, CHANNEL and APPROVALS are replaced by the stage's.
version: 1
roles:
  finance: ["PLATFORM:user:USER1", "PLATFORM:user:USER2"]
limits: {messages_per_user: 0, tool_calls: 0}
apis:
  shop:
    base_url: ${{ env.SHOP_URL }}
    timeout: 2m
  tracker:
    base_url: ${{ env.SHOP_URL }}
    auth: {type: user}
    timeout: 2m
tools:
  list_orders:
    description: List a customer's orders.
    hints: [list orders]
    input:
      type: object
      properties:
        email: {type: string, format: email, title: Email}
      required: [email]
    request:
      api: shop
      method: GET
      path: /orders
      query:
        email: ${{ args.email }}

  audit_crates:
    description: Audit the crates.
    request: {api: shop, method: GET, path: /orders, query: {email: bulk@example.com}}
    response: {visibility: private}

  refund_order:
    title: Refund an order
    description: Refund all or part of a purchase.
    hints: [refund a purchase]
    input:
      type: object
      properties:
        email: {type: string, format: email, title: Email}
        amount: {type: number, exclusiveMinimum: 0, title: Amount}
        order_id: {type: integer}
      required: [email, amount, order_id]
    needs:
      order:
        tool: list_orders
        args:
          email: ${{ args.email }}
        choose:
          items: ${{ body.orders }}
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
      summary: Refund ${{ args.amount }} EUR for ${{ needs.order.product }}

  grant_credit:
    title: Grant credit
    description: Grant store credit.
    input:
      type: object
      properties:
        amount: {type: integer, minimum: 1, title: Amount}
      required: [amount]
    request:
      api: shop
      method: POST
      path: /credits
      body:
        amount: ${{ args.amount }}
    approval:
      summary: Credit of ${{ args.amount }} EUR
      ttl: 1h
      rules:
        - when: ${{ args.amount > 500 && args.amount <= 5000 }}
          approvers: [finance]
          quorum: 2
          remind: 20m
        - when: ${{ args.amount > 5000 }}
          approvers: [finance]
          channel: "PLATFORM:channel:APPROVALS"

  wipe_cache:
    description: Wipe the cache.
    hints: [wipe the cache]
    effect: destructive
    request: {api: shop, method: DELETE, path: /cache}
    approval: {summary: Wipe everything cached}

  restart_worker:
    description: Restart the worker.
    request: {api: shop, method: POST, path: /broken}
    approval: {summary: Restart worker seven}

  publish_notice:
    description: Publish a notice.
    input:
      type: object
      properties:
        first: {type: string, title: First, maxLength: 8000}
        second: {type: string, title: Second, maxLength: 8000}
      required: [first]
    request:
      api: shop
      method: POST
      path: /notices
      body:
        first: ${{ args.first }}
        second: ${{ args.second }}
    approval:
      summary: Publish it now
      fields:
        Opening: ${{ args.first }}

  unlock_vault:
    description: Unlock the vault.
    input:
      type: object
      properties:
        passphrase: {type: string, title: Passphrase}
      required: [passphrase]
    sensitive: [passphrase]
    request:
      api: shop
      method: POST
      path: /vault
      body:
        passphrase: ${{ args.passphrase }}
    approval: {summary: Open the main vault}

  ship_parcel:
    description: Ship a parcel.
    input:
      type: object
      properties:
        name: {type: string, title: Name}
        weight: {type: number, title: Weight}
        speed: {type: string, enum: [slow, fast], title: Speed}
        insured: {type: boolean, title: Insured}
        day: {type: string, format: date, title: Day}
        boxes: {type: integer, title: Boxes}
        tags: {type: array, items: {type: string}, title: Tags}
      required: [name, weight, speed, insured, day, boxes, tags]
    request:
      api: shop
      method: POST
      path: /parcels
      body: ${{ args }}
    approval:
      summary: Parcel for ${{ args.name }}

  my_tickets:
    description: Show my tickets.
    hints: [show my tickets]
    request: {api: tracker, method: GET, path: /tickets}

  create_account:
    description: Create an account.
    input: {type: object, properties: {login: {type: string, title: Login}}, required: [login]}
    request: {api: shop, method: POST, path: /accounts, body: {login: "${{ args.login }}"}}
    approval: {summary: "Account for ${{ args.login }}"}
    undo: {tool: delete_account, args: {id: "${{ body.id }}"}}

  delete_account:
    routable: false
    input: {type: object, properties: {id: {type: integer}}, required: [id]}
    request: {api: shop, method: DELETE, path: "/accounts/${{ args.id }}"}
    effect: write
    approval: {summary: "Delete account ${{ args.id }}"}

  join_team:
    routable: false
    input: {type: object, properties: {id: {type: integer}, team: {type: string}}, required: [id, team]}
    request: {api: shop, method: PUT, path: "/teams/${{ args.team }}/${{ args.id }}"}
    approval: {summary: "Join ${{ args.team }}"}

  onboard:
    description: Onboard a colleague.
    input: {type: object, properties: {login: {type: string, title: Login}}, required: [login]}
    steps:
      - {id: account, tool: create_account, args: {login: "${{ args.login }}"}}
      - {id: sales, tool: join_team, args: {id: "${{ steps.account.id }}", team: sales}}
      - {id: support, tool: join_team, args: {id: "${{ steps.account.id }}", team: support}}
    on_failure: undo
    approval: {summary: "Onboard ${{ args.login }}"}

  hold_order:
    routable: false
    input: {type: object, properties: {id: {type: integer}}, required: [id]}
    request: {api: shop, method: POST, path: "/orders/${{ args.id }}/hold"}
    approval: {summary: "Hold order ${{ args.id }}"}

  hold_orders:
    description: Put a customer's parcels on hold.
    input: {type: object, properties: {email: {type: string, format: email, title: Email}}, required: [email]}
    needs:
      orders:
        tool: list_orders
        args: {email: "${{ args.email }}"}
        choose: {items: "${{ body.orders }}", id: "${{ item.id }}", label: "${{ item.product }}", many: 500}
    steps:
      - {id: hold, tool: hold_order, each: "${{ needs.orders }}", args: {id: "${{ item.id }}"}}
    approval: {summary: Put them on hold}

  grant_admin:
    description: Make someone an administrator for two hours.
    input: {type: object, properties: {login: {type: string, title: Login}}, required: [login]}
    request: {api: shop, method: PUT, path: "/admins/${{ args.login }}"}
    approval: {summary: "Make ${{ args.login }} an administrator"}
    undo: {tool: revoke_admin, args: {login: "${{ args.login }}"}, after: 2h}

  revoke_admin:
    routable: false
    input: {type: object, properties: {login: {type: string}}, required: [login]}
    request: {api: shop, method: DELETE, path: "/admins/${{ args.login }}"}
    effect: write

  open_sale:
    description: Open the sale at a given time.
    input: {type: object, properties: {at: {type: string, title: Start}}, required: [at]}
    send_at: ${{ args.at }}
    request: {api: shop, method: POST, path: /sale}
    approval: {summary: Open the sale}

  release:
    description: Allow a release.
    effect: gate
    input: {type: object, properties: {version: {type: string, title: Version}}, required: [version]}
    approval: {summary: "Release ${{ args.version }}"}

agents:
  pipeline: {token_env: PIPELINE_TOKEN, approvers: [finance], channel: "PLATFORM:channel:CHANNEL"}

hooks:
  complaints:
    auth: {type: bearer, token_env: HOOK_TOKEN}
    channel: "PLATFORM:channel:CHANNEL"
    key: ${{ item.id }}
    withdraw_when: ${{ item?.closed == true }}
    text: ${{ item.says }}
    offer:
      - {label: Refund, tool: refund_order, args: {email: ada@example.com}}
      - {label: "${{ item.says }}", tool: grant_credit, args: {amount: 5}}
  outages:
    auth: {type: bearer, token_env: HOOK_TOKEN}
    channel: "PLATFORM:channel:CHANNEL"
    text: ${{ item.says }}
    ask: {tool: grant_credit, args: {amount: 7}}
    approvers: [finance]
