# Jobs that a team does every week. The people are those of policies.yaml.
version: 1
name: ops
limits: {messages_per_user: 0}

people:
  mara: [slack:user:U2, discord:user:72, email:mara@example.com]

roles:
  security: [slack:user:U3, discord:user:73]
  oncall: [slack:user:U4, discord:user:74]
  leads: [slack:user:U5, discord:user:75]

apis:
  directory:
    base_url: ${{ env.DIRECTORY_URL }}
    auth: {type: bearer, token_env: DIRECTORY_TOKEN}

tools:
  list_accounts:
    description: List the accounts.
    request: {api: directory, method: GET, path: /accounts}

  get_account:
    description: Show one account.
    input:
      type: object
      properties:
        login: {type: string}
      required: [login]
    request:
      api: directory
      method: GET
      path: /accounts/${{ args.login }}

  create_account:
    description: Create an account.
    input:
      type: object
      properties:
        login: {type: string}
      required: [login]
    request:
      api: directory
      method: POST
      path: /accounts
      body:
        login: ${{ args.login }}
    undo:
      tool: delete_account
      args:
        id: ${{ body.id }}

  delete_account:
    description: Delete an account.
    effect: destructive
    input:
      type: object
      properties:
        id: {type: integer}
        at: {type: string, format: date-time, title: When}
      required: [id]
    send_at: ${{ args.at }}
    request:
      api: directory
      method: DELETE
      path: /accounts/${{ args.id }}

  add_to_team:
    description: Add an account to a team.
    input:
      type: object
      properties:
        id: {type: integer}
        team: {type: string}
      required: [id, team]
    request:
      api: directory
      method: PUT
      path: /teams/${{ args.team }}/members/${{ args.id }}
    approval:
      rules:
        - when: ${{ args.team == "payments" }}
          approvers: [security]

  # Several writes, one approval.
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
        args:
          login: ${{ args.login }}
      - id: teams
        tool: add_to_team
        each: ${{ args.teams }}
        args:
          id: ${{ steps.account.id }}
          team: ${{ item }}
    on_failure: undo

  lock_account:
    description: Lock an account.
    input:
      type: object
      properties:
        id: {type: integer}
      required: [id]
    request:
      api: directory
      method: POST
      path: /accounts/${{ args.id }}/lock

  # The same write for many records.
  lock_accounts:
    description: Lock several accounts.
    needs:
      accounts:
        tool: list_accounts
        choose:
          items: ${{ body }}
          id: ${{ item.id }}
          label: ${{ item.login }}
          many: 200
    steps:
      - id: lock
        tool: lock_account
        each: ${{ needs.accounts }}
        args:
          id: ${{ item.id }}
    on_failure: continue

  # Access that ends by itself: first the manager, then security.
  grant_admin:
    description: Make someone an administrator for a while.
    input:
      type: object
      properties:
        login: {type: string}
        period: {type: string, default: 1h, title: For how long}
        reason: {type: string}
      required: [login, reason]
    needs:
      account:
        tool: get_account
        args:
          login: ${{ args.login }}
        ttl: 0s
    request:
      api: directory
      method: PUT
      path: /admins/${{ args.login }}
    undo:
      tool: revoke_admin
      args:
        login: ${{ args.login }}
      when: ${{ !needs.account.admin }}
      after: ${{ duration(args.period) }}
    approval:
      ttl: 8h
      override: {roles: [oncall]}
      rules:
        - when: ${{ needs.account.contractor }}
          deny: Contractors cannot be administrators.
        - people: ${{ needs.account.manager_email }}
          remind: 30m
          escalate: {after: 2h, to: [leads]}
        - stage: 2
          approvers: [security]

  revoke_admin:
    description: End someone's time as an administrator.
    input:
      type: object
      properties:
        login: {type: string}
      required: [login]
    request:
      api: directory
      method: DELETE
      path: /admins/${{ args.login }}
