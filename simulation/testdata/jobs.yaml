version: 1
limits: {messages_per_user: 0, model_calls: 0, tool_calls: 600, open_confirmations: 0}

roles:
  finance: [sim:user:fay, sim:user:finn, sim:user:fred]

apis:
  directory:
    base_url: http://127.0.0.1:1
    timeout: 3s
    retry: {attempts: 1}
    circuit: {failures: 5, reset: 5s}

x-ticket: &ticket {type: object, properties: {ticket: {type: string}}, required: [ticket]}
x-member: &member {type: object, properties: {id: {type: integer}, team: {type: string}}, required: [id, team]}
x-login: &login {type: object, properties: {login: {type: string}}, required: [login]}
x-hire: &hire
  type: object
  properties: {ticket: {type: string}, teams: {type: array, items: {type: string}}}
  required: [ticket, teams]
x-access: &access
  type: object
  properties: {ticket: {type: string}, login: {type: string}, period: {type: string}}
  required: [ticket, login, period]

x-onboarding: &onboarding
  - {id: account, tool: create_account, args: {ticket: "${{ args.ticket }}"}}
  - {id: welcome, tool: send_mail, args: {ticket: "${{ args.ticket }}"}}
  - {id: teams, tool: join_team, each: "${{ args.teams }}", args: {id: "${{ steps.account.id }}", team: "${{ item }}"}}

x-approval: &approval {summary: "Job ${{ args.ticket }}.", ttl: 1m}

tools:
  onboard_or_stop: {description: Onboard or stop., input: *hire, steps: *onboarding, approval: *approval}
  onboard_or_continue: {description: Onboard or go on., input: *hire, steps: *onboarding, approval: *approval, on_failure: continue}
  onboard_or_undo: {description: Onboard or roll back., input: *hire, steps: *onboarding, approval: *approval, on_failure: undo}

  lock_or_continue:
    description: Lock the records that are picked.
    input: *ticket
    needs:
      records:
        tool: list_records
        args: {ticket: "${{ args.ticket }}"}
        choose: {items: "${{ body }}", id: "${{ item.id }}", label: "${{ item.id }}", many: 10}
    steps:
      - {id: locks, tool: lock_record, each: "${{ needs.records }}", args: {ticket: "${{ args.ticket }}", id: "${{ item.id }}"}}
    approval: *approval
    on_failure: continue

  list_records:
    routable: false
    input: *ticket
    request: {api: directory, method: GET, path: "/records/${{ args.ticket }}"}

  lock_record:
    routable: false
    input: {type: object, properties: {ticket: {type: string}, id: {type: string}}, required: [ticket, id]}
    request: {api: directory, method: PUT, path: "/records/${{ args.ticket }}/${{ args.id }}"}

  shift_or_undo:
    description: Start a shift as an administrator.
    input: *access
    steps:
      - {id: access, tool: grant_admin, args: {ticket: "${{ args.ticket }}", login: "${{ args.login }}", period: "${{ args.period }}"}}
      - {id: welcome, tool: send_mail, args: {ticket: "${{ args.ticket }}"}}
    approval: *approval
    on_failure: undo

  grant_admin:
    description: Make someone an administrator for a while.
    input: *access
    needs:
      account: {tool: get_admin, args: {login: "${{ args.login }}"}}
    request: {api: directory, method: PUT, path: "/admins/${{ args.login }}", body: {ticket: "${{ args.ticket }}"}}
    undo: {tool: revoke_admin, args: {login: "${{ args.login }}"}, when: "${{ !needs.account.found }}", after: "${{ args.period }}"}
    approval:
      summary: Job ${{ args.ticket }}.
      ttl: 1m
      rules: [{approvers: [finance]}]

  revoke_admin:
    routable: false
    input: *login
    request: {api: directory, method: DELETE, path: "/admins/${{ args.login }}"}

  get_admin:
    routable: false
    input: *login
    request: {api: directory, method: GET, path: "/admins/${{ args.login }}"}

  create_account:
    routable: false
    input: *ticket
    request: {api: directory, method: POST, path: /accounts, body: {ticket: "${{ args.ticket }}"}}
    undo: {tool: delete_account, args: {id: "${{ body.id }}"}}

  delete_account:
    routable: false
    input: {type: object, properties: {id: {type: integer}}, required: [id]}
    request: {api: directory, method: DELETE, path: "/accounts/${{ args.id }}"}

  join_team:
    routable: false
    input: *member
    request: {api: directory, method: PUT, path: "/teams/${{ args.team }}/${{ args.id }}"}
    undo: {tool: leave_team, args: {id: "${{ args.id }}", team: "${{ args.team }}"}}
    approval:
      rules: [{when: '${{ args.team == "payments" }}', approvers: [finance]}]

  leave_team:
    routable: false
    input: *member
    request: {api: directory, method: DELETE, path: "/teams/${{ args.team }}/${{ args.id }}"}

  send_mail:
    routable: false
    input: *ticket
    request: {api: directory, method: PUT, path: "/mails/${{ args.ticket }}"}
    settle: {tool: get_mail, args: {ticket: "${{ args.ticket }}"}, succeeded: "${{ body.found }}"}
    follow: {tool: get_mail, args: {ticket: "${{ args.ticket }}"}, succeeded: "${{ body.found }}", every: 2s, timeout: 20s}

  get_mail:
    routable: false
    input: *ticket
    request: {api: directory, method: GET, path: "/mails/${{ args.ticket }}"}
