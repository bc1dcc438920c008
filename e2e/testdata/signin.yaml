version: 1
apis:
  gitea:
    base_url: ${{ env.GITEA_URL }}/api/v1
    auth:
      type: oauth2_user
      authorize_url: ${{ env.GITEA_URL }}/login/oauth/authorize
      token_url: ${{ env.GITEA_URL }}/login/oauth/access_token
      client_id: ${{ env.CLIENT_ID }}
      client_secret_env: CLIENT_SECRET
      scopes: [read:user, write:issue]
tools:
  show_account:
    description: Show my account.
    request: {api: gitea, method: GET, path: /user}
    response: {show: [login]}
  report_outage:
    description: Report an outage.
    request: {api: gitea, method: POST, path: /repos/demo/status/issues, body: {title: Outage}}
    response: {show: [number]}
