version: 1
people:
  dana: [http:user:dana]
roles:
  leads: [http:user:lee]
agents:
  coder: {token_env: CODER_TOKEN, acts_for: dana, channel: http:channel:ops}
apis:
  wiki:
    base_url: PROVIDER
    retry: {attempts: 1}
    auth:
      type: oauth2_user
      authorize_url: PROVIDER/authorize
      token_url: PROVIDER/token
      client_id: bot
      client_secret_env: SHOP_TOKEN
      scopes: [read, write]
      params: {access_type: offline}
  shop:
    base_url: PROVIDER
tools:
  whoami:
    description: Say who I am.
    request: {api: wiki, method: GET, path: /me}
  add_page:
    description: Add a page.
    needs:
      me: {tool: whoami, ttl: 10m}
    request: {api: wiki, method: POST, path: /pages}
    approval:
      summary: Add a page as ${{ needs.me.login }}
  publish:
    description: Publish the wiki.
    request: {api: wiki, method: POST, path: /publish}
    approval:
      rules: [{approvers: [leads]}]
  archive:
    description: Archive the wiki.
    request: {api: wiki, method: POST, path: /archive}
  archive_twice:
    description: Archive it, and then again.
    steps:
      - {id: first, tool: archive}
      - {id: second, tool: archive}
