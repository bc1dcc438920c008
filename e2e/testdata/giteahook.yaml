# CHANNEL is replaced by the test's.
version: 1
roles:
  maintainers: [slack:user:U1, discord:user:71]
apis:
  gitea:
    base_url: ${{ env.GITEA_URL }}/api/v1
    auth: {type: bearer, token_env: GITEA_TOKEN}
tools:
  close_issue:
    description: Close an issue.
    input: {type: object, properties: {repository: {type: string}, number: {type: integer}}, required: [repository, number]}
    request:
      api: gitea
      method: PATCH
      path: /repos/demo/${{ args.repository }}/issues/${{ args.number }}
      body: {state: closed}
    approval: {summary: "Close issue ${{ args.number }}"}
hooks:
  issues:
    auth: {type: hmac, header: X-Hub-Signature-256, prefix: sha256=, secret_env: HOOK_SECRET}
    channel: CHANNEL
    key: ${{ body.issue.id }}
    when: ${{ body.action == "opened" }}
    withdraw_when: ${{ body.action == "closed" }}
    text: ${{ body.issue.title }}
    ask: {tool: close_issue, args: {repository: "${{ body.repository.name }}", number: "${{ body.issue.number }}"}}
    approvers: [maintainers]
