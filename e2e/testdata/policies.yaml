version: 1
limits: {messages_per_user: 0}

people:
  mara: [slack:user:U2, discord:user:72, email:mara@example.com]

roles:
  security: [slack:user:U3, discord:user:73, slack:group:S_SEC, discord:role:555]
  oncall: [slack:user:U4, discord:user:74]
  leads: [slack:user:U5, discord:user:75]

apis:
  directory: {base_url: "${{ env.DIRECTORY_URL }}"}

tools:
  get_account:
    description: Show an account.
    routable: false
    input: {type: object, properties: {login: {type: string}}, required: [login]}
    request: {api: directory, method: GET, path: "/accounts/${{ args.login }}"}

  grant_admin:
    description: Make someone an administrator.
    input:
      type: object
      properties:
        login: {type: string}
        reason: {type: string, default: an outage}
      required: [login]
    needs:
      account: {tool: get_account, args: {login: "${{ args.login }}"}, ttl: 0s}
    request: {api: directory, method: PUT, path: "/admins/${{ args.login }}"}
    approval:
      summary: Grant ${{ args.login }}
      override: {roles: [oncall]}
      rules:
        - when: ${{ needs.account.contractor }}
          deny: Contractors cannot be administrators.
        - people: ${{ needs.account.manager_email }}
          when: ${{ args.login != "slow" }}
        - people: ${{ needs.account.manager_email }}
          otherwise: true
          remind: 3s
          escalate: {after: 4s, to: [leads]}
        - stage: 2
          approvers: [security]
          when: ${{ args.login != "slow" }}
          why: every administrator

  restart:
    description: Restart the server.
    input: {type: object, properties: {at: {type: string, format: date-time, title: When}}, required: [at]}
    send_at: ${{ args.at }}
    request: {api: directory, method: POST, path: /restarts}

  hotfix:
    description: Ship a hotfix.
    request: {api: directory, method: POST, path: /hotfixes}
    approval:
      rules: [{approvers: [leads, oncall]}]

  release:
    description: Release to production.
    request: {api: directory, method: POST, path: /releases}
    approval:
      rules: [{approvers: [leads]}]
