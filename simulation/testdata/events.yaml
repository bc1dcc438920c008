version: 1
include: [bot.yaml]

x-hook: &hook
  auth: {type: bearer, token_env: SECRET}
  channel: sim:channel:alerts
  key: ${{ body.ticket }}
  withdraw_when: ${{ body.over }}
  text: Alert ${{ body.ticket }}.
  approvers: [leads]
  messages: 1000

hooks:
  asks:
    <<: *hook
    ask: {tool: refund, args: {ticket: "${{ body.ticket }}", amount: 5}}
  offers:
    <<: *hook
    offer:
      - {label: Pay, tool: refund, args: {ticket: "${{ body.ticket }}", amount: 5}}

subscriptions:
  ledger: {url: "http://127.0.0.1:1/ledger", secret_env: SECRET, kinds: [succeeded]}
