openapi: 3.1.0
info: {title: Split, version: "1"}
paths:
  /pets: {$ref: paths/pets.yaml}
  /lost: {$ref: paths/lost.yaml}
