post:
  operationId: addPet
  requestBody:
    content:
      application/json:
        schema: {$ref: ../shared/schemas.json#/Pet}
