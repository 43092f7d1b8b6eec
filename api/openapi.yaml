openapi: 3.1.0
info:
  title: Fracture
  version: 0.1.0
paths: {}
