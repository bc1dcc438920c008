version: 1
people:
  dana: [slack:user:U_DANA]
agents:
  coder: {token_env: CODER_TOKEN, acts_for: dana, channel: slack:channel:C_OPS}
apis:
  shop:
    base_url: ${{ env.API }}
tools:
  set_tags:
    description: Replace the tags.
    input:
      type: object
      properties:
        "ids[]": {type: array, items: {type: integer}}
        filter: {type: object, properties: {$top: {type: integer}}}
      required: ["ids[]"]
    request:
      api: shop
      method: PUT
      path: /tags
      body: ${{ args }}
