openapi: 3.0.3
info: {title: "The Odd API\nversion: 2", version: 1.0}
servers:
  - url: https://{region}.odd.example/{version}
    variables: {region: {default: eu}, version: {default: v1}}
security: [{key: []}]
x-ok: &ok {responses: {"200": {description: OK}}}
paths:
  /search:
    get:
      <<: *ok
      operationId: searchURLs
      summary: 'Search: "all" #things. Costs ${{ env.HOME }}.'
      parameters:
        - {name: ids, in: query, explode: false, schema: {type: array, items: {type: integer}}}
        - {name: tag, in: query, schema: {type: array, items: {type: string}}}
        - {name: pipes, in: query, style: pipeDelimited, schema: {type: array, items: {type: string}}}
        - {name: filter, in: query, style: deepObject, schema: {type: object, additionalProperties: {type: string}}}
        - {name: expand, in: query, style: deepObject, schema: {type: array, items: {type: string}}}
        - {name: box, in: query, schema: {type: object, properties: {w: {type: integer}, h: {type: integer}}}}
        - {name: rgb, in: query, explode: false, schema: {type: object}}
        - {name: where, in: query, content: {application/json: {schema: {type: object}}}}
        - {name: "created>", in: query, schema: {type: string}}
        - {name: $top, in: query, schema: {type: integer, default: 5}}
        - {name: sort, in: query, schema: {type: string, enum: [a, b], default: c}}
        - {name: in, in: query, schema: {type: string, enum: [1, "no", "${{ x }}", "a\nb", "<<", "~"]}}
        - {name: not, in: query, explode: false, schema: {type: array, items: {type: string}}}
        - {name: nil, in: query, schema: {type: string}}
        - {name: X-Trace, in: header, schema: {type: string}}
        - {name: Authorization, in: header, required: true, schema: {type: string}}
        - {name: x-odd-key, in: header, schema: {type: string}}
        - {name: theme, in: cookie, schema: {type: string}}
  /things:
    get:
      operationId: listThings
      parameters:
        - {name: cursor, in: query, schema: {type: string}}
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                properties:
                  things: {type: array, items: {$ref: "#/components/schemas/Thing"}}
                  meta: {properties: {next_cursor: {type: string}}}
    post:
      <<: *ok
      operationId: createThing
      parameters:
        - {name: name, in: query, schema: {type: string}}
        - {name: Idempotency-Key, in: header, schema: {type: string}}
      requestBody:
        content:
          application/json:
            schema:
              allOf:
                - $ref: "#/components/schemas/Thing"
                - required: [name]
                  properties: {password: {type: string, format: password}}
  /things/{thing-id}:
    parameters:
      - {name: thing-id, in: path, required: true, schema: {type: integer}}
      - {name: force, in: query, schema: {type: string}}
    patch:
      <<: *ok
      operationId: update-thing
      requestBody:
        content:
          application/merge-patch+json: {schema: {$ref: "#/components/schemas/Thing"}}
    put:
      <<: *ok
      operationId: updateThing
      requestBody:
        required: true
        content:
          application/json: {schema: {type: array, items: {type: string}}}
    delete:
      <<: *ok
      parameters:
        - {name: force, in: query, schema: {type: boolean, default: true}}
    head: *ok
    trace: *ok
  /pay:
    post:
      <<: *ok
      operationId: 3DSecure
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema:
              properties:
                to: {type: array, items: {type: string}}
                card: {type: object}
                extra: {type: object}
            encoding: {card: {style: deepObject}}
  /either:
    post:
      <<: *ok
      operationId: either
      requestBody:
        content:
          application/json:
            schema:
              oneOf:
                - {properties: {kind: {enum: [a]}, size: {type: integer}}, required: [kind, size]}
                - {properties: {kind: {enum: [b]}}, required: [kind]}
  /my notes/{undeclared}.txt?v=2:
    put:
      operationId: ملاحظة
      requestBody: {required: true, content: {text/plain: {schema: {type: string}}}}
      responses: {"200": {description: OK, content: {text/plain: {}}}}
  /upload:
    post:
      requestBody:
        content:
          multipart/form-data: {schema: {properties: {file: {type: string, format: binary}}}}
  /xml:
    post: {requestBody: {content: {application/xml: {}}}}
  /cookie:
    get: {parameters: [{name: sid, in: cookie, required: true}]}
  /dangling:
    get: {parameters: [{$ref: "#/components/parameters/Gone"}]}
  /loop:
    get: {parameters: [{$ref: "#/components/parameters/Loop"}]}
  /up/../down:
    get: *ok
  /nothing:
    get:
components:
  securitySchemes:
    key: {type: apiKey, in: header, name: X-Odd-Key}
  parameters:
    Loop: {$ref: "#/components/parameters/Loop"}
  schemas:
    Thing:
      type: object
      required: [id]
      properties:
        id: {type: integer, readOnly: true}
        name: {type: string, pattern: "^(?!admin).*$"}
        code: {type: string, pattern: '^[\u0041-\u005A]+$'}
        state: {type: string, enum: [open, shut], default: open, nullable: true}
        price: {type: number, minimum: 0, exclusiveMinimum: true}
        serial: {type: integer, maximum: 18446744073709551615123}
        parent: {$ref: "#/components/schemas/Thing"}
