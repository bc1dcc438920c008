# yaml-language-server: $schema=../core/config/schema.json
#
# Issues on a Gitea server. GITEA_URL is its address, and GITEA_TOKEN an access
# token with the scopes read:user, read:repository and write:issue.
version: 1

apis:
  gitea:
    base_url: ${{ env.GITEA_URL }}/api/v1
    auth:
      type: bearer
      scheme: token
      token_env: GITEA_TOKEN

x-repo: &repo
  type: string
  title: Repository
  description: The repository's name, if it was named.
x-number: &number
  type: integer
  title: Issue number
  description: The issue's number, if it was named.

lookups:
  repo:
    tool: list_repos
    choose:
      items: ${{ body }}
      id: ${{ item.id }}
      label: ${{ item.full_name }}
      match: ${{ lower(args.repo) in [lower(item.name), lower(item.full_name)] }}
    remember: 10m

  issue:
    tool: list_issues
    args:
      repo: ${{ args.repo }}
    choose:
      items: ${{ body }}
      id: ${{ item.id }}
      label: "#${{ item.number }} ${{ item.title }}"
      match: ${{ item.number == args.number }}
      search: search
      facts:
        author: ${{ item.user.login }}
        comments: ${{ item.comments }}
    remember: 10m

tools:
  list_repos:
    title: List repositories
    description: List the repositories that the bot can reach.
    hints:
      - show my repos
      - which projects do we have?
    request:
      api: gitea
      method: GET
      path: /user/repos
      query:
        limit: 50
    paginate: {type: link, max_pages: 20}
    response:
      items: ${{ body }}
      show: [full_name, open_issues_count]
      error: ${{ body.message }}
    next: {tool: list_issues, lookup: repo}

  list_issues:
    title: List issues
    description: List or search the unresolved issues.
    hints:
      - show the open issues
      - which issues are still open?
      - what bugs are there?
      - find tickets
    input:
      type: object
      properties:
        repo: *repo
        search: {type: string, description: "Words to search for, if any were given."}
    needs:
      repo: {use: repo}
    request:
      api: gitea
      method: GET
      path: /repos/${{ needs.repo.owner.login }}/${{ needs.repo.name }}/issues
      query:
        state: open
        type: issues
        q: ${{ args.search }}
        limit: 50
    paginate: {type: link, max_pages: 20}
    response:
      items: ${{ body }}
      show: [number, title, user.login]
      error: ${{ body.message }}

  open_issue:
    title: Open an issue
    description: Create a new issue.
    hints:
      - open a new issue
      - report a bug
      - file a ticket
    input:
      type: object
      properties:
        title: {type: string, minLength: 1, maxLength: 255}
        body: {type: string, title: Description}
        repo: *repo
      required: [title]
    needs:
      repo: {use: repo}
    request:
      api: gitea
      method: POST
      path: /repos/${{ needs.repo.owner.login }}/${{ needs.repo.name }}/issues
      body:
        title: ${{ args.title }}
        body: ${{ args.body }}
    response:
      show: [number, title, html_url]
      error: ${{ body.message }}
    approval:
      summary: Open “${{ args.title }}” in ${{ needs.repo.full_name }}

  comment_on_issue:
    title: Comment on an issue
    description: Add a comment to an issue.
    hints:
      - reply to the ticket
      - leave a note on it
    input:
      type: object
      properties:
        body: {type: string, title: Comment, minLength: 1}
        repo: *repo
        number: *number
      required: [body]
    needs:
      repo: {use: repo}
      issue: {use: issue}
    request:
      api: gitea
      method: POST
      path: /repos/${{ needs.repo.owner.login }}/${{ needs.repo.name }}/issues/${{ needs.issue.number }}/comments
      body:
        body: ${{ args.body }}
    response:
      show: [body, html_url]
      error: ${{ body.message }}
    approval:
      summary: "Comment on ${{ needs.repo.full_name }}#${{ needs.issue.number }}: ${{ needs.issue.title }}"

  close_issue:
    title: Close an issue
    description: Close an issue that is done with.
    hints:
      - now close it
      - mark the ticket as resolved
      - that bug is fixed
    input:
      type: object
      properties:
        repo: *repo
        number: *number
    needs:
      repo: {use: repo}
      issue: {use: issue}
    request:
      api: gitea
      method: PATCH
      path: /repos/${{ needs.repo.owner.login }}/${{ needs.repo.name }}/issues/${{ needs.issue.number }}
      body:
        state: closed
    response:
      show: [number, title, state]
      error: ${{ body.message }}
    approval:
      summary: "Close ${{ needs.repo.full_name }}#${{ needs.issue.number }}: ${{ needs.issue.title }}"
