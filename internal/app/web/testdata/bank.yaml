version: 1
limits: {tool_calls: 0}
people:
  ليلى: [web:user:layla]
roles:
  finance: [web:user:fay, web:user:finn]
  board: [web:user:bo]
apis:
  bank: {base_url: "${{ env.API }}"}
  closed: {base_url: "${{ env.CLOSED }}"}

tools:
  close_account:
    description: Close an account.
    effect: destructive
    request: {api: bank, method: DELETE, path: /account}
    approval: {requester_alone: true}
  refuse:
    description: Ask for too much.
    request: {api: bank, method: POST, path: /refuse}
  stall:
    description: Wait in vain.
    request: {api: bank, method: POST, path: /stall, timeout: 100ms}
  knock:
    description: Knock at a closed door.
    request: {api: closed, method: POST, path: /knock}
  drop:
    description: Lose the answer.
    request: {api: bank, method: POST, path: /drop}
    settle: {tool: balance, succeeded: "${{ body.fine }}"}
  queue:
    description: Take a while.
    request: {api: bank, method: POST, path: /queue}
    follow: {tool: balance, succeeded: "${{ body.fine }}", every: 1s}
  balance:
    description: Show the balance.
    request: {api: bank, method: GET, path: /balance}
  set_pin:
    description: Set the secret number.
    input:
      type: object
      properties:
        pin: {type: string}
        label: {type: string, maxLength: 5}
      required: [pin]
    sensitive: [pin]
    request: {api: bank, method: POST, path: /pin, body: {pin: "${{ args.pin }}", label: "${{ args.label }}"}}
  transfer:
    description: Transfer money.
    input:
      type: object
      properties: {amount: {type: integer}, note: {type: string}}
      required: [amount, note]
    request: {api: bank, method: POST, path: /transfers, body: {note: "${{ args.note }}", amount: "${{ args.amount }}"}}
    approval:
      summary: Send ${{ args.note }}
      fields: {Note: "${{ args.note }}"}
      rules:
        - {when: "${{ args.amount > 500 }}", people: "${{ 'web:user:layla' }}"}
        - {when: "${{ args.amount > 500 }}", approvers: [finance], quorum: 2, channel: "web:channel:approvals"}
        - {when: "${{ args.amount > 5000 }}", stage: 2, approvers: [board]}
  freeze:
    description: Freeze the card for a while.
    request: {api: bank, method: PUT, path: /freeze}
    undo: {tool: thaw, after: 2h}
  thaw:
    routable: false
    effect: write
    request: {api: bank, method: DELETE, path: /freeze}
  pay_rent:
    description: Pay the rent later.
    input: {type: object, properties: {at: {type: string, format: date-time}}, required: [at]}
    send_at: ${{ args.at }}
    request: {api: bank, method: POST, path: /rent}
