# Sets nearly every key to something other than its default.
version: 1
assistant: {name: Clerk, instructions: Keep it short., language: ar, timezone: Asia/Dubai}
models:
  routing:
    provider: openai
    model: small
    base_url: ${{ env.URL }}/v1
    api_key_env: OTHER
    timeout: 5s
    api: responses
    tools: false
    max_tokens: 300
    temperature: 0
    reasoning_effort: low
  presentation: {provider: ollama, model: local, base_url: "http://127.0.0.1:1", context_tokens: 8192}
people:
  omar: [slack:user:U7, matrix:user:@omar:example.org]
roles:
  leads: [slack:group:S7, discord:role:7]
  staff: [http:user:sam]
allow: {roles: [staff], channels: [slack:channel:C7, http:channel:desk], external: true}
agents:
  robot: {token_env: OTHER, acts_for: omar, approvers: [leads], channel: slack:channel:C7}
limits: {messages_per_user: 0, tool_calls: 2, model_calls: 3, open_confirmations: 4}
retention: {sessions: 1h, confirmations: 2h, audit: 3h}

apis:
  depot:
    base_url: https://depot.example.com/v2/
    auth: {type: bearer, token_env: TOKEN}
    timeout: 3s
    max_response: 2MB
    retry: {attempts: 2, writes: true}
    circuit: {failures: 0, reset: 1m}
  mine:
    base_url: https://mine.example.com
    auth: {type: user}

lookups:
  crate:
    tool: list_crates
    args:
      site: ${{ args.site }}
    choose:
      items: ${{ body.crates }}
      id: ${{ item.id }}
      label: Crate ${{ item.name }}
      match: ${{ item.name == args.name }}
      search: words
      facts:
        weight: ${{ item.weight }}
    fills:
      crate_id: ${{ item.id }}
    remember: 5m

tools:
  move_crate:
    title: Move a crate
    description: Send a crate elsewhere.
    hints: [ship it]
    keywords: [relocate, 404]
    effect: destructive
    allow: {roles: [staff, leads]}
    input:
      type: object
      properties:
        site: {type: string, title: Site}
        name: {type: string}
        title: {type: string, description: A note.}
        count: {type: integer, maximum: 9007199254740993}
        pin: {type: string}
        crate_id: {type: integer}
      required: [site, crate_id]
    sensitive: [pin]
    needs:
      state:
        tool: get_crate
        args:
          id: ${{ args.crate_id }}
        ttl: 0s
        refresh_on: [409, 412]
      crate: {use: crate}
    request:
      api: depot
      method: post
      path: /crates/${{ args.crate_id }}/moves
      query: {notify: true, tag: [a, b]}
      headers:
        If-Match: ${{ headers.state.etag }}
        X-Version: 1.10
      body:
        count: ${{ args.count }}
        pin: ${{ args.pin }}
      idempotency_header: Idempotency-Key
    response:
      format: text
      failed_when: ${{ body == "no" }}
    approval:
      summary: Move ${{ needs.crate.name }}
      fields:
        From: ${{ args.site }}
      ttl: 2h
      requester_alone: true
      rules:
        - when: ${{ args.count > 5 }}
          approvers: [leads]
          quorum: 3
          allow_requester: true
          channel: slack:channel:C8
    settle:
      tool: get_crate
      args:
        id: ${{ args.crate_id }}
      succeeded: ${{ body.site != needs.state.site }}
    follow:
      tool: get_crate
      args:
        id: ${{ body.id ?? headers.response.location }}
      succeeded: ${{ body.moved }}
      failed: ${{ body.stuck }}
      every: 1s
      timeout: 1m

  list_crates:
    input: {type: object, properties: {site: {type: string}, words: {type: string}}}
    request: {api: depot, method: GET, path: /crates}
    paginate: {type: cursor, param: after, cursor: "${{ body.next }}", max_pages: 4}
    response:
      schema: {type: object}
      private: [owner]
      items: ${{ body.crates }}
      show: [name, site.city]
      max_items: 7
      max_chars: 700
      present: both
      error: ${{ body.message }}
    next: {tool: move_crate, lookup: crate}

  get_crate:
    routable: false
    input: {type: object, properties: {id: {type: integer}}, required: [id]}
    request:
      api: mine
      method: GET
      path: /crates/${{ args.id }}
