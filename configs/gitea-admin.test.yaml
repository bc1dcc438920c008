# Conversations for `bot test -c configs/gitea-admin.yaml`.
api:
  - request: GET /user/orgs
    body: [{id: 3, name: acme}]
  - request: GET /orgs/acme/teams
    body: [{id: 1, name: Owners, permission: owner}, {id: 2, name: web, permission: write}]
  - request: GET /orgs/acme/repos
    body: [{id: 7, name: site, full_name: acme/site}]
  - {request: POST /admin/users, status: 201, body: {id: 5, html_url: "https://git.example.com/kim"}}
  - {request: PUT /teams/2/members/kim, status: 204}
  - {request: POST /repos/acme/site/issues, status: 201, body: {number: 3}}
  - {request: DELETE /teams/2/members/kim, status: 204}
  - {request: DELETE /admin/users/kim, status: 204}
  - {request: GET /users/kim, body: {login: kim, login_name: "", is_admin: false}}
  - {request: PATCH /admin/users/kim, body: {login: kim}}

conversations:
  - name: onboarding is three writes under one approval
    steps:
      - &onboard
        run: onboard
        args: {login: kim, email: kim@example.com, password: first-password}
      - pick: web
        expect:
          never_says: first-password
          card:
            waiting: 1 from admins
            steps:
              - {tool: create_account, undo: {request: DELETE /admin/users/kim}}
              - {tool: add_to_team, undo: {request: DELETE /teams/2/members/kim}}
              - {tool: assign_first_issue}
      - as: amal
        press: approve
        expect:
          status: completed
          writes:
            - request: POST /admin/users
              body: {username: kim, email: kim@example.com, password: first-password, must_change_password: true}
            - request: PUT /teams/2/members/kim
            - request: POST /repos/acme/site/issues
              body:
                title: Welcome, kim
                body: Please fill in your profile at https://git.example.com/kim and add an SSH key.
                assignees: [kim]

  - name: if the issue is refused, the team and then the account are undone
    api: [{request: POST /repos/acme/site/issues, status: 422, body: {message: kim has no access.}}]
    steps:
      - *onboard
      - pick: web
      - as: amal
        press: approve
        expect:
          status: failed
          writes:
            - request: POST /admin/users
            - request: PUT /teams/2/members/kim
            - request: POST /repos/acme/site/issues
            - request: DELETE /teams/2/members/kim
            - request: DELETE /admin/users/kim
          card:
            steps: [{state: undone}, {state: undone}, {state: failed}]

  - name: an account that was there before is never deleted
    api: [{request: POST /admin/users, status: 422, body: {message: The user already exists.}}]
    steps:
      - *onboard
      - pick: web
      - as: amal
        press: approve
        expect:
          status: failed
          writes: [{request: POST /admin/users}]

  - name: a step whose answer is lost holds the plan until it is settled
    api: [{request: PUT /teams/2/members/kim, status: 502}]
    steps:
      - *onboard
      - pick: web
      - as: amal
        press: approve
        expect:
          status: unknown
          writes: [{request: POST /admin/users}, {request: PUT /teams/2/members/kim}]
      - press: done
        step: 2
        expect:
          writes: [{request: POST /repos/acme/site/issues}]

  - name: an administrator for two hours
    steps:
      - &grant
        run: grant_admin
        args: {login: kim, period: 2h}
        expect:
          card: {undo: {tool: revoke_admin, after: 2h}}
      - &approve
        as: amal
        press: approve
        expect:
          write: {request: PATCH /admin/users/kim, body: {login_name: kim, admin: true}}
          card: {ends_in: 2h}
      - wait: 119m
      - wait: 1m
        expect:
          write: &revoke {request: PATCH /admin/users/kim, body: {login_name: kim, admin: false}}
          card: {ends_in: 0s, undo: {state: succeeded}}

  - name: Undo ends it early
    steps:
      - *grant
      - *approve
      - press: undo
        expect: {write: *revoke}
      - wait: 2h

  - name: people are told if it cannot be taken back
    steps:
      - *grant
      - *approve
      - wait: 2h
        api: [{request: PATCH /admin/users/kim, status: 403, body: {message: The token has expired.}}]
        expect:
          write: *revoke
          told: [you, amal, arno]
          card: {alarm: administrator, undo: {state: failed}}
      - {press: done, undo: true}
      - wait: 1h
        expect: {told: []}

  - name: an administrator for good stays one
    api: [{request: GET /users/kim, body: {login: kim, login_name: "", is_admin: true}}]
    steps:
      - run: grant_admin
        args: {login: kim, period: 2h}
      - {as: amal, press: approve, expect: {write: {}}}
      - wait: 3h

  - name: a day is too long
    steps:
      - run: grant_admin
        args: {login: kim, period: 24h}
        expect: {error: forbidden, says: eight hours}
