version: 1

people:
  mara: [slack:user:U_MARA, discord:user:41, email:mara@example.com]
  omar: [slack:user:U_OMAR, email:omar@example.com]
  # more people

roles:
  security: [slack:user:U_SUE, slack:user:U_SOL, slack:group:S_SEC]
  oncall: [slack:user:U_OLGA, slack:group:S_ONCALL]
  leads: [slack:user:U_LEA]

agents:
  coder: {token_env: CODER_TOKEN, approvers: [leads], channel: "slack:channel:C_AGENTS"}
  cron: {token_env: CRON_TOKEN, acts_for: omar, channel: "slack:channel:C_AGENTS"}

# top-level rules

apis:
  shop: {base_url: "${{ env.API }}"}

tools:
  get_account:
    description: Show an account.
    request: {api: shop, method: GET, path: /account}
    response: {private: [secret_boss]}

  grant:
    description: Make someone an administrator.
    input:
      type: object
      properties:
        login: {type: string}
        period: {type: string, default: 1h, title: For how long}
        reason: {type: string}
        pin: {type: string}
      required: [login]
    sensitive: [pin]
    needs:
      account: {tool: get_account, ttl: 0s}
    request:
      api: shop
      method: PUT
      path: /admins/${{ args.login }}
    approval:
      summary: Grant ${{ args.login }}
      ttl: 1d
      override: {roles: [oncall]}
      rules:
        - when: ${{ needs.account?.contractor == true }}
          deny: Contractors cannot be administrators.
        - people: ${{ needs.account.manager }}
          remind: 30m
          escalate: {after: 2h, to: [leads]}
        - stage: 2
          approvers: [security]

  deploy:
    description: Deploy.
    input: {type: object, properties: {size: {type: integer}}, required: [size]}
    request: {api: shop, method: POST, path: /deploys}
    approval:
      ttl: 1d
      rules:
        - {when: "${{ args.size > 5 }}", approvers: [security]}
        # more deploy rules

  restart:
    description: Restart.
    input: {type: object, properties: {at: {type: string, format: date-time, title: When}}, required: [at]}
    needs:
      account: {tool: get_account, ttl: 0s}
    send_at: ${{ args.at }}
    request: {api: shop, method: POST, path: /restarts, body: {for: "${{ needs.account.manager }}"}}
    approval:
      rules: [{approvers: [security]}]
