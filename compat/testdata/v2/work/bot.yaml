# The configuration under which database.sql was stored. Neither may ever change.
# Its timers are short, so that they are due when the dump is opened, and nothing in it expires.
version: 1
roles:
  leads: [http:user:lea]
  security: [http:user:sec]
agents:
  pipeline: {token_env: PIPELINE_TOKEN, approvers: [leads], channel: http:channel:support}
apis:
  directory:
    base_url: https://directory.example.com
tools:
  onboard:
    description: Create an account and add it to its teams.
    input:
      type: object
      properties:
        login: {type: string}
        teams: {type: array, items: {type: string}}
      required: [login, teams]
    steps:
      - id: account
        tool: create_account
        args: {login: "${{ args.login }}"}
      - id: teams
        tool: add_to_team
        each: ${{ args.teams }}
        args: {id: "${{ steps.account.id }}", team: "${{ item }}"}
    approval: {ttl: 876000h}
  create_account:
    description: Create an account.
    input: &login {type: object, properties: {login: {type: string}}, required: [login]}
    request: {api: directory, method: POST, path: "/accounts/${{ args.login }}"}
    approval: {ttl: 876000h}
  add_to_team:
    description: Add an account to a team.
    input: {type: object, properties: {id: {type: integer}, team: {type: string}}, required: [id, team]}
    request: {api: directory, method: PUT, path: "/teams/${{ args.team }}/members/${{ args.id }}"}
    approval: {ttl: 876000h}
  grant_admin:
    description: Make someone an administrator for a while.
    input: *login
    request: {api: directory, method: PUT, path: "/admins/${{ args.login }}"}
    undo:
      tool: revoke_admin
      args: {login: "${{ args.login }}"}
      after: 5s
  revoke_admin:
    routable: false
    input: *login
    request: {api: directory, method: DELETE, path: "/admins/${{ args.login }}"}
  close_account:
    description: Close an account at a given time.
    input:
      type: object
      properties: {login: {type: string}, at: {type: string, format: date-time}}
      required: [login, at]
    request: {api: directory, method: POST, path: "/accounts/${{ args.login }}/close"}
    send_at: ${{ args.at }}
    late: 876000h
  make_owner:
    description: Make someone an owner.
    input: *login
    request: {api: directory, method: PUT, path: "/owners/${{ args.login }}"}
    approval:
      ttl: 876000h
      rules:
        - approvers: [leads]
        - {stage: 2, approvers: [security]}
  lock_account:
    description: Lock an account.
    input: *login
    request: {api: directory, method: POST, path: "/accounts/${{ args.login }}/lock"}
    approval: {ttl: 876000h}
  release:
    description: Allow a release.
    effect: gate
    input: {type: object, properties: {version: {type: string}}, required: [version]}
    approval: {ttl: 876000h}
hooks:
  suspicious:
    auth: {type: bearer, token_env: HOOK_TOKEN}
    channel: http:channel:support
    text: ${{ item.login }} signed in from a new place.
    offer:
      - {label: Lock, tool: lock_account, args: {login: "${{ item.login }}"}}
  leaked:
    auth: {type: bearer, token_env: HOOK_TOKEN}
    channel: http:channel:support
    ask: {tool: lock_account, args: {login: "${{ item.login }}"}}
    approvers: [security]
subscriptions:
  siem:
    url: https://siem.example.com/events
    secret_env: SIEM_SECRET
    kinds: [succeeded]
    tools: [grant_admin]
