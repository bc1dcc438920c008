version: 1
people:
  mara: [http:user:mara, email:mara@example.com]
roles:
  security: [http:user:sue]
  oncall: [http:user:olga, slack:group:S1]
  leads: [http:user:lea]
rules:
  - when: ${{ now().Format("01-02") == "12-31" }}
    deny: Not on the last day of the year.
apis:
  directory: {base_url: "${{ env.DIRECTORY_URL }}"}
tools:
  get_account:
    description: Show an account.
    request: {api: directory, method: GET, path: /account}
  grant:
    description: Make someone an administrator.
    input: {type: object, properties: {hours: {type: integer}, pin: {type: string}}, required: [hours]}
    sensitive: [pin]
    needs:
      account: {tool: get_account}
    request: {api: directory, method: PUT, path: /admins}
    approval:
      ttl: 2d
      override: {roles: [oncall]}
      rules:
        - people: ${{ needs.account.manager }}
        - stage: 2
          when: ${{ args.hours > 4 || args.pin == "0000" }}
          approvers: [security]
          remind: 12h
          escalate: {after: 1d, to: [leads]}
