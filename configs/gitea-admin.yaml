# yaml-language-server: $schema=../core/config/schema.json
#
# People on a Gitea server: onboarding, and administrator for a while. GITEA_URL
# is its address, and GITEA_ADMIN_TOKEN an administrator's access token with the
# scopes write:admin, write:organization, write:issue, read:repository and
# read:user. A first password is sensitive, so set BOT_CREDENTIAL_KEYS too.
version: 1

roles:
  # Put your own people here, such as slack:group:S0123 or discord:role:456.
  admins: [http:user:amal, http:user:arno]

apis:
  gitea:
    base_url: ${{ env.GITEA_URL }}/api/v1
    auth:
      type: bearer
      scheme: token
      token_env: GITEA_ADMIN_TOKEN

x-login: &login
  type: string
  title: User name
  pattern: ^[A-Za-z0-9][A-Za-z0-9._-]{0,39}$
x-email: &email
  type: string
  format: email
  title: Email address
x-password: &password
  type: string
  title: First password
  description: They must change it when they first sign in.
  minLength: 8
x-error: &error
  error: ${{ body.message }}
x-membership: &membership
  type: object
  properties:
    login: *login
    team_id: {type: integer}
    team: {type: string}
  required: [login, team_id, team]

tools:
  onboard:
    title: Onboard a colleague
    description: Create an account, add it to a team and assign it a first issue.
    hints:
      - onboard someone
      - a new colleague starts today
      - set up a newcomer
    input:
      type: object
      properties:
        login: *login
        email: *email
        password: *password
      required: [login, email, password]
    sensitive: [password]
    needs:
      org:
        tool: list_orgs
        choose:
          items: ${{ body }}
          id: ${{ item.id }}
          label: ${{ item.name }}
      team:
        tool: list_teams
        args:
          org: ${{ needs.org.name }}
        choose:
          items: ${{ body }}
          id: ${{ item.id }}
          label: ${{ item.name }}
          facts:
            permission: ${{ item.permission }}
      repo:
        tool: list_repos
        args:
          org: ${{ needs.org.name }}
        choose:
          items: ${{ body }}
          id: ${{ item.id }}
          label: ${{ item.full_name }}
    steps:
      - id: account
        tool: create_account
        args:
          login: ${{ args.login }}
          email: ${{ args.email }}
          password: ${{ args.password }}
      - id: team
        tool: add_to_team
        args:
          login: ${{ args.login }}
          team_id: ${{ needs.team.id }}
          team: ${{ needs.team.name }}
      - id: issue
        tool: assign_first_issue
        args:
          login: ${{ args.login }}
          org: ${{ needs.org.name }}
          repo: ${{ needs.repo.name }}
          profile: ${{ steps.account.html_url }}
    on_failure: undo
    approval:
      summary: Onboard ${{ args.login }} to ${{ needs.team.name }}
      rules:
        - approvers: [admins]

  grant_admin:
    title: Administrator for a while
    description: Make someone an administrator, and take that back by itself.
    hints:
      - make me an admin for two hours
      - grant temporary admin access
    input:
      type: object
      properties:
        login: *login
        period:
          type: string
          description: How long, such as 30m or 2h.
          pattern: ^[1-9][0-9]{0,3}[smh]$
      required: [login, period]
    needs:
      account:
        tool: get_account
        args:
          login: ${{ args.login }}
    request:
      api: gitea
      method: PATCH
      path: /admin/users/${{ needs.account.login }}
      body:
        # Gitea wants the sign-in name with every change, and a local account may have none.
        login_name: &signin '${{ needs.account.login_name == "" ? needs.account.login : needs.account.login_name }}'
        admin: true
    response: &named
      show: [login]
      error: ${{ body.message }}
    undo:
      tool: revoke_admin
      args:
        login: ${{ needs.account.login }}
        login_name: *signin
      # Someone who is an administrator for good stays one.
      when: ${{ !needs.account.is_admin }}
      after: ${{ args.period }}
    approval:
      summary: Make ${{ needs.account.login }} an administrator for ${{ args.period }}
      rules:
        - when: ${{ duration(args.period) > duration("8h") }}
          deny: Ask for eight hours at most.
        - approvers: [admins]

  # The rest are only used by the two above.

  list_orgs:
    routable: false
    request:
      api: gitea
      method: GET
      path: /user/orgs
      query: {limit: 50}
    paginate: {type: link, max_pages: 20}
    response: &list
      items: ${{ body }}
      error: ${{ body.message }}

  list_teams:
    routable: false
    input: &org
      type: object
      properties:
        org: {type: string}
      required: [org]
    request:
      api: gitea
      method: GET
      path: /orgs/${{ args.org }}/teams
      query: {limit: 50}
    paginate: {type: link, max_pages: 20}
    response: *list

  list_repos:
    routable: false
    input: *org
    request:
      api: gitea
      method: GET
      path: /orgs/${{ args.org }}/repos
      query: {limit: 50}
    paginate: {type: link, max_pages: 20}
    response: *list

  get_account:
    routable: false
    input:
      type: object
      properties:
        login: *login
      required: [login]
    request:
      api: gitea
      method: GET
      path: /users/${{ args.login }}
    response: *error

  create_account:
    routable: false
    input:
      type: object
      properties:
        login: *login
        email: *email
        password: *password
      required: [login, email, password]
    sensitive: [password]
    request:
      api: gitea
      method: POST
      path: /admin/users
      body:
        username: ${{ args.login }}
        email: ${{ args.email }}
        password: ${{ args.password }}
        must_change_password: true
    response: *error
    undo:
      tool: delete_account
      args:
        login: ${{ args.login }}
    approval:
      summary: Create the account ${{ args.login }}

  delete_account:
    routable: false
    # It only ever removes the account that the same plan has just made.
    effect: write
    input:
      type: object
      properties:
        login: *login
      required: [login]
    request:
      api: gitea
      method: DELETE
      path: /admin/users/${{ args.login }}
    response: *error
    approval:
      summary: Delete the account ${{ args.login }}

  add_to_team:
    routable: false
    input: *membership
    request:
      api: gitea
      method: PUT
      path: /teams/${{ args.team_id }}/members/${{ args.login }}
    response: *error
    undo:
      tool: remove_from_team
      args:
        login: ${{ args.login }}
        team_id: ${{ args.team_id }}
        team: ${{ args.team }}
    approval:
      summary: Add ${{ args.login }} to ${{ args.team }}

  remove_from_team:
    routable: false
    effect: write
    input: *membership
    request:
      api: gitea
      method: DELETE
      path: /teams/${{ args.team_id }}/members/${{ args.login }}
    response: *error
    approval:
      summary: Remove ${{ args.login }} from ${{ args.team }}

  assign_first_issue:
    routable: false
    input:
      type: object
      properties:
        login: *login
        org: {type: string}
        repo: {type: string}
        profile: {type: string}
      required: [login, org, repo, profile]
    request:
      api: gitea
      method: POST
      path: /repos/${{ args.org }}/${{ args.repo }}/issues
      body:
        title: Welcome, ${{ args.login }}
        body: Please fill in your profile at ${{ args.profile }} and add an SSH key.
        assignees: ["${{ args.login }}"]
    response:
      show: [number, html_url]
      error: ${{ body.message }}
    approval:
      summary: Assign ${{ args.login }} a first issue in ${{ args.repo }}

  revoke_admin:
    routable: false
    input:
      type: object
      properties:
        login: *login
        login_name: {type: string}
      required: [login, login_name]
    request:
      api: gitea
      method: PATCH
      path: /admin/users/${{ args.login }}
      body:
        login_name: ${{ args.login_name }}
        admin: false
    response: *named
    approval:
      summary: End ${{ args.login }}'s time as an administrator
