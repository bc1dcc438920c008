# Conversations for `bot test -c configs/gitea.yaml`.
api:
  - request: GET /user/repos
    body:
      - {id: 1, name: site, full_name: acme/site, owner: {login: acme}, open_issues_count: 2}
      - {id: 2, name: billing, full_name: acme/billing, owner: {login: acme}, open_issues_count: 0}
  - request: GET /repos/acme/site/issues
    body:
      - {id: 11, number: 1, title: Broken link, user: {login: kim}, comments: 0}
      - {id: 12, number: 2, title: Slow search, user: {login: lee}, comments: 3}
  - request: GET /repos/acme/billing/issues
    body: []
  - request: POST /repos/acme/billing/issues
    status: 201
    body: {number: 1, title: Wrong total}
  - request: POST /repos/acme/site/issues/2/comments
    status: 201
    body: {body: Fixed.}
  - request: PATCH /repos/acme/site/issues/2
    body: {number: 2, title: Slow search, state: closed}

conversations:
  - name: open an issue in a repository picked from a menu
    steps:
      - say: report a bug
      - say: Wrong total
        expect: {options: [acme/site, acme/billing]}
      - pick: billing
      - press: approve
        expect:
          write:
            request: POST /repos/acme/billing/issues
            body: {title: Wrong total}

  - name: a picked record is remembered, so "now close it" works
    steps:
      - run: comment_on_issue
        args: {body: Fixed.}
      - pick: site
      - pick: Slow search
      - press: approve
        expect:
          write: {request: POST /repos/acme/site/issues/2/comments}
      - say: now close it
        expect:
          card: {summary: "Close acme/site#2: Slow search"}
          reads:
            - GET /user/repos?limit=50
            - GET /repos/acme/site/issues?state=open&type=issues&limit=50
      - press: approve
        expect:
          write: {request: PATCH /repos/acme/site/issues/2, body: {state: closed}}
      - wait: 11m
      - say: now close it
        expect: {options: [acme/site, acme/billing]}

  - name: a read offers its results as a menu that leads on, and back picks again
    steps:
      - say: show my repos
        expect: {status: completed, options: [acme/site, acme/billing]}
      - pick: billing
        expect: {says: No results, reads: "GET /repos/acme/billing/issues?state=open&type=issues&limit=50"}
      - say: back
        expect: {status: needs_selection}
      - pick: site
        expect: {says: Broken link}

  - name: a named number selects among the API's records and never replaces them
    steps:
      - run: close_issue
        args: {repo: Site, number: 7}
        expect: {error: not_found, says: No issue matches}
      - answer: {number: 2}
        expect:
          card: {request: PATCH /repos/acme/site/issues/2}

  - name: a menu searches through the API
    steps:
      - run: close_issue
        args: {repo: site}
      - search: sluggish
        api:
          - request: GET /repos/acme/site/issues?q=sluggish
            body: [{id: 99, number: 90, title: Old and slow, user: {login: kim}, comments: 0}]
        expect: {options: "#90 Old and slow"}
      - pick: Old
      - wait: 5m
      - press: approve
        api: [{request: PATCH /repos/acme/site/issues/90, body: {number: 90}}]
        expect:
          write: {request: PATCH /repos/acme/site/issues/90}
