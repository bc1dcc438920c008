version: 1
assistant: {timezone: Africa/Cairo}
limits: {tool_calls: 0, messages_per_user: 0, open_confirmations: 0}
people:
  fay: [slack:user:U02, discord:user:102]
  dana: [http:user:dana, slack:user:U04]
roles:
  finance: [http:user:fay, http:user:finn, http:user:flo, slack:user:U02]
  legal: [http:user:lea]
  tellers: [http:user:dana]
agents:
  coder: {token_env: CODER_TOKEN, acts_for: dana, approvers: [finance], channel: "slack:channel:C0GENERAL"}
  cron: {token_env: CRON_TOKEN, approvers: [finance], channel: "slack:channel:C0GENERAL"}
hooks:
  alerts:
    auth: {type: bearer, token_env: HOOK_TOKEN}
    channel: "slack:channel:C0GENERAL"
    text: ${{ item.says }}
    ask: {tool: note, args: {text: alert}}
    approvers: [legal]
apis:
  bank: {base_url: "${{ env.API }}/api/v1/${{ env.PATH_KEY }}"}

x-text: &text {type: object, properties: {text: {type: string, title: Text}}, required: [text]}

tools:
  note:
    title: Leave a memo
    description: Leave a memo.
    input: *text
    request: {api: bank, method: POST, path: /notes, body: {text: "${{ args.text }}"}}
    approval: {summary: Memo}

  post_form:
    description: Post a form.
    input: *text
    request: {api: bank, method: POST, path: /forms, form: {text: "${{ args.text }}"}}

  two_notes:
    description: Leave two memos.
    input: *text
    steps:
      - {id: one, tool: note, args: {text: "${{ args.text }}"}}
      - {id: two, tool: note, args: {text: again}}

  pay:
    description: Pay someone.
    input: {type: object, properties: {to: {type: string, title: To}, amount: {type: integer, title: Amount}}, required: [to, amount]}
    request: {api: bank, method: POST, path: /payments, body: "${{ args }}"}
    approval:
      summary: Pay ${{ args.to }} ${{ args.amount }} EUR
      ttl: 720h
      rules:
        - {approvers: [finance], quorum: 2, when: "${{ args.amount > 500 }}"}
        - {approvers: [legal], stage: 2, when: "${{ args.amount > 5000 }}"}

  unlock:
    description: Unlock a card.
    input: {type: object, properties: {pin: {type: string}, fail: {type: boolean}}, required: [pin]}
    sensitive: [pin]
    request: {api: bank, method: POST, path: /unlock, body: {code: "${{ args.pin }}", fail: "${{ args.fail }}"}}

  list_cards:
    description: List the cards.
    allow: {roles: [tellers]}
    input: *text
    request: {api: bank, method: GET, path: /cards, query: {owner: "${{ args.text }}"}}

  block_card:
    description: Block a card.
    allow: {channels: ["http:channel:support", "slack:channel:C0GENERAL"]}
    input: *text
    needs:
      card:
        tool: list_cards
        args: {text: "${{ args.text }}"}
        choose: {items: "${{ body }}", id: "${{ item.id }}", label: "${{ item.name }}"}
        refresh_on: [409]
    request: {api: bank, method: POST, path: "/cards/${{ needs.card.id }}/block"}
