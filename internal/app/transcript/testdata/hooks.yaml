version: 1
roles:
  leads: [discord:role:41]
agents:
  pipeline: {token_env: PIPELINE_TOKEN, approvers: [leads], channel: discord:channel:31}
apis:
  directory: {base_url: "${{ env.API }}"}
tools:
  lock:
    description: Lock an account.
    input: {type: object, properties: {login: {type: string}, days: {type: integer}}, required: [login, days]}
    request: {api: directory, method: POST, path: "/locks/${{ args.login }}", body: {days: "${{ args.days }}"}}
    approval: {summary: "Lock ${{ args.login }}"}
  release:
    description: Allow a release.
    effect: gate
hooks:
  intrusions:
    auth: {type: bearer, token_env: HOOK_TOKEN}
    channel: discord:channel:31
    each: ${{ body }}
    ask: {tool: lock, args: {login: "${{ item }}", days: 1}}
    approvers: [leads]
    messages: 2
  desk:
    auth: {type: bearer, token_env: HOOK_TOKEN}
    channel: http:channel:desk
    text: ${{ item.login }} left
    offer: {label: Lock, tool: lock, args: {login: "${{ item.login }}"}}
