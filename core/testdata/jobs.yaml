version: 1

roles:
  security: [slack:user:U_SUE, slack:user:U_SOL]
  oncall: [slack:user:U_OLGA]
  leads: [slack:user:U_LEA]
  staff: [slack:group:S_STAFF]

limits: {messages_per_user: 0, open_confirmations: 0}
# top-level rules

apis:
  directory:
    base_url: "${{ env.API }}"
    circuit: {failures: 0}

tools:
  list_accounts:
    description: List the accounts.
    request: {api: directory, method: GET, path: /accounts}

  get_account:
    routable: false
    input: {type: object, properties: {login: {type: string}}, required: [login]}
    request: {api: directory, method: GET, path: "/accounts/${{ args.login }}"}

  create_account:
    description: Create an account.
    input: {type: object, properties: {login: {type: string}, password: {type: string}}, required: [login]}
    sensitive: [password]
    request:
      api: directory
      method: POST
      path: /accounts
      body: {login: "${{ args.login }}", password: "${{ args.password }}"}
      idempotency_header: Idempotency-Key
    response: {private: [token]}
    undo:
      tool: delete_account
      args: {id: "${{ body.id }}"}

  delete_account:
    routable: false
    input: {type: object, properties: {id: {type: integer}, at: {type: string}}, required: [id]}
    send_at: ${{ args.at }}
    request: {api: directory, method: DELETE, path: "/accounts/${{ args.id }}"}
    # delete_account

  add_to_team:
    description: Add an account to a team.
    input: {type: object, properties: {id: {type: integer}, team: {type: string, maxLength: 20}}, required: [id, team]}
    request: {api: directory, method: PUT, path: "/teams/${{ args.team }}/members/${{ args.id }}", idempotency_header: Idempotency-Key}
    undo:
      tool: remove_from_team
      args: {id: "${{ args.id }}", team: "${{ args.team }}"}
    # add_to_team
    approval:
      # override of add_to_team
      rules:
        - when: ${{ args.team == "payments" }}
          approvers: [security]
        - when: ${{ args.team == "night" && now().Hour() > 9 }}
          deny: The night team is closed.

  remove_from_team:
    routable: false
    input: {type: object, properties: {id: {type: integer}, team: {type: string}}, required: [id, team]}
    request: {api: directory, method: DELETE, path: "/teams/${{ args.team }}/members/${{ args.id }}"}

  onboard:
    description: Create an account and add it to its teams.
    input:
      type: object
      properties:
        login: {type: string}
        secret: {type: string}
        teams: {type: array, items: {type: string}}
      required: [login]
    steps:
      - id: account
        tool: create_account
        args: {login: "${{ args.login }}", password: "${{ args.secret }}"}
      - id: teams
        tool: add_to_team
        each: ${{ args.teams }}
        args: {id: "${{ steps.account.id }}", team: "${{ item }}"}
      # more steps
    on_failure: stop
    # onboard

  note:
    routable: false
    input: {type: object, properties: {about: {}, text: {type: string}}, required: [about]}
    request:
      api: directory
      method: POST
      path: /notes/${{ args.about }}
      query: {about: "${{ args.about }}"}
      headers: {X-About: "${{ args.about }}"}
      body: {about: "${{ args.about }}", text: "${{ args.text }}", shout: "${{ upper(string(args.about)) }}"}

  lock_account:
    description: Lock an account.
    input: {type: object, properties: {id: {type: integer}}, required: [id]}
    needs:
      account:
        tool: list_accounts
        ttl: 0s
        choose: {items: "${{ body }}", id: "${{ item.id }}", label: "${{ item.login }}"}
        fills: {id: "${{ item.id }}"}
    request: {api: directory, method: POST, path: "/accounts/${{ args.id }}/lock"}

  lock_accounts:
    description: Lock several accounts.
    needs:
      accounts:
        tool: list_accounts
        ttl: 0s
        choose: {items: "${{ body }}", id: "${{ item.id }}", label: "${{ item.login }}", many: 4}
    steps:
      - id: lock
        tool: lock_account
        each: ${{ needs.accounts }}
        picks: {account: "${{ item.id }}"}
    on_failure: continue

  grant_admin:
    description: Make someone an administrator for a while.
    input: {type: object, properties: {login: {type: string}, period: {type: string, default: 1h}}, required: [login]}
    needs:
      account: {tool: get_account, args: {login: "${{ args.login }}"}}
    request: {api: directory, method: PUT, path: "/admins/${{ args.login }}"}
    undo:
      tool: revoke_admin
      args: {login: "${{ args.login }}"}
      when: ${{ !needs.account.admin }}
      after: ${{ duration(args.period) }}
    approval:
      rules:
        - approvers: [security]

  revoke_admin:
    routable: false
    input: {type: object, properties: {login: {type: string}}, required: [login]}
    request: {api: directory, method: DELETE, path: "/admins/${{ args.login }}", idempotency_header: Idempotency-Key}
    # revoke_admin

  silence:
    description: Silence an alert.
    input: {type: object, properties: {period: {type: string}}, required: [period]}
    request:
      api: directory
      method: POST
      path: /silences
      body: {from: "${{ sent_at() }}", until: "${{ sent_at() + duration(args.period) }}"}
