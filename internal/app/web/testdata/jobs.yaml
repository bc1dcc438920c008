version: 1
limits: {tool_calls: 0}
apis:
  directory: {base_url: "${{ env.API }}"}

x-login: &login {type: object, properties: {login: {type: string}}, required: [login]}
x-member: &member {type: object, properties: {id: {type: integer}, team: {type: string}}, required: [id, team]}

tools:
  onboard:
    input:
      type: object
      properties: {login: {type: string}, secret: {type: string}, teams: {type: array, items: {type: string}}}
    steps:
      - {id: account, tool: create_account, args: {login: "${{ args.login }}", password: "${{ args.secret }}"}}
      - {id: teams, tool: add_to_team, each: "${{ args.teams }}", args: {id: "${{ steps.account.id }}", team: "${{ item }}"}}
    on_failure: undo
    approval: {summary: "Onboard ${{ args.login }}"}

  create_account:
    input: {type: object, properties: {login: {type: string}, password: {type: string}}}
    sensitive: [password]
    request: {api: directory, method: POST, path: /accounts, body: {login: "${{ args.login }}", password: "${{ args.password }}"}}
    response: {private: [token]}
    undo: {tool: delete_account, args: {id: "${{ body.id }}"}}

  delete_account:
    input: {type: object, properties: {id: {type: integer}, at: {type: string, format: date-time}}, required: [id]}
    send_at: ${{ args.at }}
    request: {api: directory, method: DELETE, path: "/accounts/${{ args.id }}"}
    response: {private: [token]}

  add_to_team:
    input: *member
    request: {api: directory, method: PUT, path: "/teams/${{ args.team }}/members/${{ args.id }}"}
    undo: {tool: remove_from_team, args: {id: "${{ args.id }}", team: "${{ args.team }}"}}

  remove_from_team:
    input: *member
    request: {api: directory, method: DELETE, path: "/teams/${{ args.team }}/members/${{ args.id }}"}

  grant_admin:
    input: {type: object, properties: {login: {type: string}, period: {type: string}}, required: [login, period]}
    request: {api: directory, method: PUT, path: "/admins/${{ args.login }}"}
    undo: {tool: revoke_admin, args: {login: "${{ args.login }}"}, after: "${{ args.period }}"}
    approval: {summary: "Make ${{ args.login }} an administrator"}

  revoke_admin:
    input: *login
    request: {api: directory, method: DELETE, path: "/admins/${{ args.login }}"}
    approval: {summary: "Revoke ${{ args.login }}"}
