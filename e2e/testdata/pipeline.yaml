version: 1
limits: {messages_per_user: 0, open_confirmations: 0}
roles:
  leads: [slack:user:ULEA, http:user:lea]
agents:
  ci: {token_env: CI_TOKEN, approvers: [leads], channel: slack:channel:CRELEASES}
  nightly: {token_env: NIGHTLY_TOKEN, approvers: [leads], channel: http:channel:releases}
tools:
  release:
    description: Allow a release to go to production.
    effect: gate
    input: {type: object, properties: {version: {type: string}}, required: [version]}
    approval:
      summary: Release ${{ args.version }}
hooks:
  alerts:
    auth: {type: bearer, token_env: ALERTS_TOKEN}
    channel: slack:channel:CALERTS
    key: ${{ body.id }}
    text: Alert ${{ body.id }} is firing.
    offer: [{label: Release, tool: release, args: {version: "${{ body.id }}"}}]
