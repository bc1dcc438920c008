openapi: 3.1.0
info: {title: Zoo}
security: [{app: [], key: []}]
paths:
  /animals:
    get:
      operationId: list
      responses:
        200:
          content:
            application/json:
              schema:
                properties:
                  results: {type: array}
                  links: {properties: {next: {type: [string, "null"], format: uri}}}
    post:
      operationId: admit
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Animal"}}}}
      responses:
        200: {content: {application/json: {schema: {properties: {ok: {type: boolean}, error: {type: string}}}}}}
        422:
          content:
            application/json:
              schema:
                properties:
                  message: {type: string}
                  errors: {type: array, items: {properties: {message: {type: string}}}}
    patch:
      operationId: rename
      requestBody:
        content:
          application/json-patch+json: &name {schema: {properties: {name: {type: string}}}}
          application/merge-patch+json: *name
  /fish:
    post:
      operationId: admit_fish
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Fish"}}}}
    patch:
      operationId: alter
      requestBody:
        content:
          application/merge-patch+json: &steps {schema: {type: array}}
          application/json-patch+json: *steps
  /pens:
    post:
      operationId: fill
      requestBody: {content: {application/json: {schema: {properties: {tenant: {$ref: "#/components/schemas/Animal"}}}}}}
components:
  securitySchemes:
    app: {type: apiKey, in: header, name: X-App-Key}
    key: {type: apiKey, in: query, name: key}
  schemas:
    Animal:
      properties: {kind: {type: string}}
      required: [kind]
      discriminator: {propertyName: kind, mapping: {bird: "#/components/schemas/Bird", lost: "#/components/schemas/Lost"}}
    Bird: {properties: {span: {type: integer}}, required: [span]}
    Fish: {allOf: [{$ref: "#/components/schemas/Animal"}, {properties: {fins: {type: integer}}, required: [fins]}]}
    Shark: {allOf: [{$ref: "#/components/schemas/Fish"}, {properties: {teeth: {type: integer}}}]}
