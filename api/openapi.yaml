openapi: 3.1.0
info:
  title: Fracture
  version: 0.1.0
  description: Breaks meshes into closed fragments. Lengths are in the mesh's units, and positions in its world space.
servers:
  - url: /
security: [{}, {bearer: []}]

paths:
  /v1/fracture:
    post:
      operationId: fracture
      summary: Break a mesh and wait for the result
      parameters:
        - $ref: "#/components/parameters/Parameters"
        - $ref: "#/components/parameters/CacheControl"
        - $ref: "#/components/parameters/AcceptEncoding"
      requestBody: {$ref: "#/components/requestBodies/Job"}
      responses:
        "200": {$ref: "#/components/responses/Result"}
        default: {$ref: "#/components/responses/Problem"}

  /v1/jobs:
    get:
      operationId: listJobs
      summary: List jobs, newest first
      parameters:
        - {name: status, in: query, schema: {$ref: "#/components/schemas/JobStatus"}}
        - {name: limit, in: query, description: The most jobs on a page., schema: {type: integer, minimum: 1, maximum: 1000}}
        - {name: cursor, in: query, description: The `next` of the page before., schema: {type: string}}
      responses:
        "200":
          description: One page.
          content:
            application/json: {schema: {$ref: "#/components/schemas/JobPage"}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: createJob
      summary: Queue a job
      parameters:
        - $ref: "#/components/parameters/Parameters"
        - $ref: "#/components/parameters/CacheControl"
        - name: Prefer
          in: header
          description: With `wait=SECONDS`, the answer is held for that long or until the job ends.
          schema: {type: string, examples: [wait=10]}
      requestBody: {$ref: "#/components/requestBodies/Job"}
      responses:
        "200": {$ref: "#/components/responses/Job"}
        "202":
          description: The job is stored and has yet to end.
          headers:
            Location: {description: Where to ask for the job., schema: {type: string}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/Job"}}
        default: {$ref: "#/components/responses/Problem"}

  /v1/jobs/{id}:
    parameters:
      - $ref: "#/components/parameters/JobId"
    get:
      operationId: getJob
      summary: Look at a job, or wait for its end
      parameters:
        - name: wait
          in: query
          description: The most seconds to hold the answer while the job has not ended.
          schema: {type: number, minimum: 0}
      responses:
        "200": {$ref: "#/components/responses/Job"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: cancelJob
      summary: Cancel a job, even while it runs
      responses:
        "200": {$ref: "#/components/responses/Job"}
        default: {$ref: "#/components/responses/Problem"}

  /v1/jobs/{id}/result:
    parameters:
      - $ref: "#/components/parameters/JobId"
    get:
      operationId: getJobResult
      summary: Fetch a job's result
      description: An unfinished or cancelled job gives 409, an evicted result 410, and a failed job its error.
      parameters:
        - $ref: "#/components/parameters/AcceptEncoding"
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IfNoneMatch"
        - $ref: "#/components/parameters/IfRange"
        - $ref: "#/components/parameters/Range"
      responses:
        "200": {$ref: "#/components/responses/Result"}
        "206": {description: The range that was asked for.}
        "304": {description: The caller's copy is this result.}
        "412": {$ref: "#/components/responses/Problem"}
        default: {$ref: "#/components/responses/Problem"}

  /v1/meshes:
    post:
      operationId: storeMesh
      summary: Store a mesh, so that jobs can name it by its hash
      requestBody:
        required: true
        content:
          application/octet-stream: {}
          multipart/form-data: {schema: {$ref: "#/components/schemas/Files"}}
      responses:
        "200": {$ref: "#/components/responses/Mesh"}
        "201": {$ref: "#/components/responses/Mesh"}
        default: {$ref: "#/components/responses/Problem"}

  /v1/meshes/{sha256}:
    parameters:
      - {name: sha256, in: path, required: true, schema: {$ref: "#/components/schemas/Hash"}}
    get:
      operationId: getMesh
      summary: Describe a stored mesh
      responses:
        "200": {$ref: "#/components/responses/Mesh"}
        default: {$ref: "#/components/responses/Problem"}
    head:
      operationId: hasMesh
      summary: Ask whether a mesh is stored
      responses:
        "200": {description: It is stored.}
        "404": {description: It has to be uploaded.}

  /v1/results/{key}:
    parameters:
      - {name: key, in: path, required: true, schema: {$ref: "#/components/schemas/Hash"}}
    get:
      operationId: getResult
      summary: Fetch a cached result, whose bytes never change
      parameters:
        - $ref: "#/components/parameters/AcceptEncoding"
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IfNoneMatch"
        - $ref: "#/components/parameters/IfRange"
        - $ref: "#/components/parameters/Range"
      responses:
        "200": {$ref: "#/components/responses/Result"}
        "206": {description: The range that was asked for.}
        "304": {description: The caller's copy is this result.}
        "412": {$ref: "#/components/responses/Problem"}
        default: {$ref: "#/components/responses/Problem"}
    head:
      operationId: hasResult
      summary: Ask whether a result is cached
      responses:
        "200": {description: It is cached.}
        "404": {description: It is not cached.}

  /v1/presets:
    get:
      operationId: listPresets
      summary: List the presets and their values
      responses:
        "200":
          description: Every value of `preset` but `none`.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Presets"}}
        default: {$ref: "#/components/responses/Problem"}

  /healthz:
    get:
      operationId: getHealth
      summary: Ask whether the daemon is alive
      responses:
        "200": {description: It is alive.}

  /readyz:
    get:
      operationId: getReadiness
      summary: Ask whether the daemon can take work
      responses:
        "200": {description: It can.}
        default: {$ref: "#/components/responses/Problem"}

  /metrics:
    get:
      operationId: getMetrics
      summary: Fetch metrics for Prometheus
      responses:
        "200":
          description: Text in format version 0.0.4.
          content:
            text/plain: {schema: {type: string}}

  /:
    get:
      operationId: getPlayground
      summary: Open the playground
      responses:
        "200":
          description: The playground, or a page that says how to add it to the daemon.
          content:
            text/html: {schema: {type: string}}

  /openapi.json:
    get:
      operationId: getDescription
      summary: Fetch this document
      responses:
        "200":
          description: This document.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Description"}}

components:
  securitySchemes:
    bearer: {type: http, scheme: bearer, description: Needed under /v1 if the daemon has a token file.}
  parameters:
    Parameters:
      name: parameters
      in: query
      description: One query member for each parameter. A vector is written `1,2,3`, and anything deeper as JSON.
      style: form
      explode: true
      schema: {$ref: "#/components/schemas/Parameters"}
    CacheControl:
      name: Cache-Control
      in: header
      description: With `no-cache`, the result is computed even if it is cached.
      schema: {type: string}
    AcceptEncoding:
      name: Accept-Encoding
      in: header
      description: Asks for the result in `zstd` or `gzip`. A range is of the plain bytes, unless `identity;q=0` refuses them.
      schema: {type: string, examples: ["zstd, gzip"]}
    IfMatch: {name: If-Match, in: header, description: "Checked first, and never met by a weak tag.", schema: {type: string}}
    IfNoneMatch: {name: If-None-Match, in: header, schema: {type: string}}
    IfRange: {name: If-Range, in: header, schema: {type: string}}
    Range: {name: Range, in: header, description: HEAD ignores it., schema: {type: string, examples: [bytes=0-1023]}}
    JobId:
      name: id
      in: path
      required: true
      schema: {type: string, format: uuid}

  requestBodies:
    Job:
      description: The mesh and the parameters. With `box` in the query, no body is needed.
      content:
        application/octet-stream: {}
        multipart/form-data:
          schema:
            allOf:
              - $ref: "#/components/schemas/Files"
              - $ref: "#/components/schemas/Parameters"
        application/json:
          schema:
            allOf:
              - $ref: "#/components/schemas/Parameters"
              - type: object
                properties:
                  mesh:
                    oneOf:
                      - $ref: "#/components/schemas/Hash"
                      - $ref: "#/components/schemas/MeshArrays"

  responses:
    Result:
      description: The fragments and the report, in `format`, or else in the best format of `Accept` that can hold them.
      headers:
        ETag:
          description: The result's key, in quotes. A compressed reply has `-gzip` or `-zstd` after the key.
          schema: {type: string}
        Content-Encoding: {description: The coding of a compressed reply., schema: {enum: [gzip, zstd]}}
        Vary: {description: It names `Accept-Encoding`., schema: {type: string}}
        X-Cache: {description: Whether the result was there already., schema: {enum: [hit, miss]}}
        Server-Timing:
          description: Milliseconds in `queue`, `read`, `cut` and `write`, if the result was computed for this request.
          schema: {type: string}
      content:
        model/gltf+json: {}
        model/gltf-binary: {}
        model/obj: {}
        model/vnd.usdz+zip: {}
        application/zip: {}
        application/json: {schema: {$ref: "#/components/schemas/Fragments"}}
    Job:
      description: The job.
      content:
        application/json: {schema: {$ref: "#/components/schemas/Job"}}
    Mesh:
      description: What the mesh holds. An upload gives 201 if the mesh is new.
      content:
        application/json: {schema: {$ref: "#/components/schemas/Mesh"}}
    Problem:
      description: What went wrong (RFC 9457).
      headers:
        Retry-After: {description: "With 429, the seconds to wait before trying again.", schema: {type: integer}}
      content:
        application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}

  schemas:
    Hash:
      description: A SHA-256 in lower-case hex.
      type: string
      pattern: "^[0-9a-f]{64}$"
    Vector: {type: array, items: {type: number}, minItems: 3, maxItems: 3}
    Numbers: {type: array, items: {type: number}}
    Indices: {type: array, items: {type: integer, minimum: 0}}
    Rows:
      description: Numbers in one flat list, or in a row for each vertex or triangle.
      anyOf:
        - $ref: "#/components/schemas/Numbers"
        - {type: array, items: {$ref: "#/components/schemas/Numbers"}}
    Repairs:
      type: array
      items:
        type: object
        required: [code, count]
        properties:
          code:
            type: string
            description: What repair did, such as `holes_filled`, `overlaps_united` or `overlaps_separated`.
          count: {type: integer}

    Files:
      type: object
      properties:
        mesh: {description: The mesh file., type: string, format: binary}
        file:
          description: Files that the mesh refers to, matched by base name.
          type: array
          items: {type: string, format: binary}

    MeshArrays:
      type: object
      required: [positions]
      properties:
        positions: {$ref: "#/components/schemas/Rows", description: Three for each vertex.}
        indices: {$ref: "#/components/schemas/Rows", description: "Three for each triangle, counter-clockwise."}
        normals: {$ref: "#/components/schemas/Rows", description: Three for each vertex.}
        uvs: {$ref: "#/components/schemas/Rows", description: Two for each vertex.}

    Mesh:
      type: object
      required: [sha256, triangles, closed, volume, bounds, materials, parts, repairs]
      properties:
        sha256: {$ref: "#/components/schemas/Hash"}
        triangles: {type: integer}
        closed: {type: boolean}
        volume: {type: number, description: "After repair, with overlapping parts united."}
        bounds: {$ref: "#/components/schemas/Bounds"}
        materials: {type: array, items: {type: string}, description: Their names.}
        parts: {$ref: "#/components/schemas/Parts"}
        repairs: {$ref: "#/components/schemas/Repairs"}

    Bounds:
      type: object
      required: [min, max]
      properties:
        min: {$ref: "#/components/schemas/Vector"}
        max: {$ref: "#/components/schemas/Vector"}

    Parts:
      description: The connected shells after repair, before overlaps are resolved. A job's report leaves them out.
      type: array
      items:
        type: object
        required: [part, node, material, volume, bounds]
        properties:
          part: {type: integer, description: 'Its number, as the selector `part:` takes it.'}
          node: {type: [string, "null"], description: 'The name of its node, object or group.'}
          material: {type: [string, "null"], description: The name of the material with most area.}
          volume: {type: number}
          bounds: {$ref: "#/components/schemas/Bounds"}

    JobStatus: {enum: [queued, running, succeeded, failed, cancelled]}

    JobPage:
      type: object
      required: [jobs, next]
      properties:
        jobs: {type: array, items: {$ref: "#/components/schemas/Job"}}
        next: {type: [string, "null"], description: "The next page's cursor, if there is one."}

    Job:
      type: object
      required: [id, status, progress, key, cached]
      properties:
        id: {type: string, format: uuid}
        status: {$ref: "#/components/schemas/JobStatus"}
        progress: {type: number, minimum: 0, maximum: 1}
        key: {$ref: "#/components/schemas/Hash"}
        cached: {type: boolean, description: Whether the result was there already.}
        created: {type: string, format: date-time}
        started: {type: [string, "null"], format: date-time}
        finished: {type: [string, "null"], format: date-time}
        result: {type: string, description: "The result's URL, once the job has succeeded."}
        report: {$ref: "#/components/schemas/Report", description: The report without its long lists.}
        error: {$ref: "#/components/schemas/Problem"}

    Problem:
      type: object
      required: [status, title, code, detail]
      properties:
        status: {type: integer}
        title: {type: string}
        code: {type: string, description: A stable name for programs to test.}
        detail: {type: string, description: "The cause and the cure, for people."}
        parameter: {type: string, description: "The parameter at fault, if one is."}

    Presets:
      type: object
      required: [presets]
      properties:
        presets:
          type: array
          items:
            type: object
            required: [name, description, values]
            properties:
              name: {type: string}
              description: {type: string}
              values:
                type: array
                items:
                  type: object
                  required: [parameter, value]
                  properties:
                    parameter: {type: string}
                    value: {type: [number, string, boolean]}
                    scale:
                      enum: [diagonal, span, radius, cell, rings, spokes, grain, brick, front, crater]
                      description: The measure of the mesh that `value` multiplies.
                    when:
                      enum: [plate, bulk, many_parts, rays, thin, hit]
                      description: The meshes that the value is for.
                    most_count: {type: integer, description: With a greater `count` the preset uses another pattern.}

    Report:
      type: object
      required: [key, engine, params, source, fragments, volume, warnings]
      properties:
        key: {$ref: "#/components/schemas/Hash"}
        engine: {type: string}
        params: {$ref: "#/components/schemas/Parameters", description: "The values used, defaults included."}
        source:
          type: object
          required: [triangles, volume, repairs]
          properties:
            sha256: {type: [string, "null"], description: The mesh's hash. A box has none.}
            triangles: {type: integer}
            volume: {type: number}
            repairs: {$ref: "#/components/schemas/Repairs"}
        fragments: {type: integer}
        triangles: {type: integer, description: In all the fragments of the finest level.}
        volume: {type: number}
        parts: {$ref: "#/components/schemas/Parts"}
        sites: {type: array, items: {$ref: "#/components/schemas/Vector"}}
        bonds:
          description: With `bonds`, each pair of fragments that touch, once.
          type: array
          items:
            type: object
            required: [a, b, area, centroid, normal]
            properties:
              a: {type: integer}
              b: {type: integer}
              area: {type: number}
              centroid: {$ref: "#/components/schemas/Vector"}
              normal: {$ref: "#/components/schemas/Vector", description: From `a` to `b`.}
              strength: {type: number, description: 'The force that parts it, in newtons. Results of 0.1.0 have none.'}
              loose: {type: boolean, description: 'The two only rest on each other or lie near, and the area is nominal.'}
        hinges:
          description: With `hinges`, one for each fragment that is neither anchored nor debris.
          type: array
          items:
            type: object
            required: [fragment, to, position, axis]
            properties:
              fragment: {type: integer}
              to: {type: integer}
              position: {$ref: "#/components/schemas/Vector"}
              axis: {$ref: "#/components/schemas/Vector"}
        pieces:
          description: >-
            With `layout=merged`, each fragment's pivot and what its node's `extras` would hold. With `physics`, also
            its `hulls` and `inertia`, and its `friction` and `restitution` if they are set.
          type: array
          items: {$ref: "#/components/schemas/Piece"}
        warnings:
          type: array
          items:
            type: object
            required: [code, detail]
            properties:
              code: {type: string, description: "Such as `overlaps_kept`, for parts that could not be united or separated."}
              detail: {type: string}

    Fragments:
      type: object
      required: [fracture, fragments]
      properties:
        fracture: {$ref: "#/components/schemas/Report"}
        fragments:
          type: array
          items:
            oneOf: [{$ref: "#/components/schemas/Fragment"}, {$ref: "#/components/schemas/MergedFragments"}]

    Extras:
      description: What is known of a fragment, apart from its mesh and its place.
      type: object
      required: [fragment, cell, volume, mass]
      properties:
        fragment: {type: integer}
        cell: {type: integer, description: An index into the report's `sites`.}
        part: {type: integer, description: "With `overlaps=separate`, the part of the mesh that it is from."}
        volume: {type: number}
        mass: {type: number}
        level: {type: integer, description: "With `levels`, from 0 for the coarsest."}
        parent: {type: integer, description: The fragment of the level before that it is a part of.}
        cluster: {type: integer}
        anchored: {type: boolean}
        chip: {type: boolean}
        hulls:
          description: With `layout=bodies` or `ucx`, the convex hulls that make up its collider.
          type: array
          items: {$ref: "#/components/schemas/Hull"}
        collider: {$ref: "#/components/schemas/Hull", description: "With `physics` and `layout=nodes`, its one hull."}
        inertia:
          description: With `physics`, the principal moments and the quaternion of their axes.
          type: object
          required: [diagonal, orientation]
          properties:
            diagonal: {$ref: "#/components/schemas/Vector"}
            orientation: {$ref: "#/components/schemas/Numbers"}
        friction: {type: number}
        restitution: {type: number}

    Piece:
      allOf: [{$ref: "#/components/schemas/Extras"}]
      type: object
      required: [pivot]
      properties:
        pivot: {$ref: "#/components/schemas/Vector", description: The centre of mass.}

    Fragment:
      allOf: [{$ref: "#/components/schemas/Extras"}, {$ref: "#/components/schemas/Geometry"}]

    MergedFragments:
      description: With `layout=merged`, the only item.
      allOf: [{$ref: "#/components/schemas/Geometry"}]
      type: object
      required: [vertex_fragments]
      properties:
        vertex_fragments: {$ref: "#/components/schemas/Indices", description: Each vertex's index into `pieces`.}

    Geometry:
      type: object
      required: [translation, positions, normals, indices, groups]
      properties:
        translation: {$ref: "#/components/schemas/Vector", description: "The origin, which for one fragment is its centre of mass."}
        positions: {$ref: "#/components/schemas/Numbers", description: Measured from `translation`.}
        normals: {$ref: "#/components/schemas/Numbers"}
        uvs: {$ref: "#/components/schemas/Numbers"}
        indices: {$ref: "#/components/schemas/Indices"}
        groups:
          description: Runs of `indices` with one material each.
          type: array
          items:
            type: object
            required: [material, interior, first, count]
            properties:
              material: {type: string, description: The name of the run's material.}
              interior: {type: boolean}
              first: {type: integer}
              count: {type: integer}

    Hull:
      type: object
      required: [positions, indices]
      properties:
        positions: {$ref: "#/components/schemas/Numbers", description: Measured from the centre of mass.}
        indices: {$ref: "#/components/schemas/Indices"}

    Selection:
      description: What a rule in `parts` has beside parameters.
      type: object
      required: [select]
      properties:
        select: {type: [string, array], items: {type: string}, description: "Its parts, selected as for `only`."}
        whole: {type: boolean, description: Whether they stay unbroken.}

    Description:
      description: An OpenAPI document. These are the members that describe the parameters.
      type: object
      required: [components]
      properties:
        components:
          type: object
          required: [schemas]
          properties:
            schemas:
              type: object
              required: [Parameters]
              properties:
                Parameters:
                  type: object
                  required: [properties]
                  properties:
                    properties: {type: object, additionalProperties: {$ref: "#/components/schemas/ParameterSchema"}}

    ParameterSchema:
      description: The JSON Schema of a parameter, with what it requires of the others.
      type: object
      properties:
        type: {type: string}
        description: {type: string}
        default: {type: [number, string, boolean, array], items: {type: number}}
        enum: {type: array, items: {type: string}}
        pattern: {type: string}
        minimum: {type: number}
        maximum: {type: number}
        minLength: {type: integer}
        maxLength: {type: integer}
        minItems: {type: integer}
        maxItems: {type: integer}
        items: {$ref: "#/components/schemas/ParameterSchema"}
        oneOf: {type: array, items: {$ref: "#/components/schemas/ParameterSchema"}}
        x-patterns: {type: array, items: {type: string}, description: The patterns that take it.}
        x-needed: {type: boolean, description: Those patterns need it.}
        x-selects: {type: string, description: The pattern that giving it selects.}
        x-implied-by: {$ref: "#/components/schemas/Condition", description: "When it is true, unless it is given."}
        x-sizes: {type: array, items: {type: string}, description: The values of a preset that are fitted to it.}
        x-replaces: {type: string, description: The value of a preset that giving it drops.}
        x-side-file: {type: boolean, description: It names a side file.}
        x-shapes-solid: {type: boolean, description: Repair reads it.}
        x-rules:
          description: If all the conditions in `when` hold, the request is refused with `code`.
          type: array
          items:
            type: object
            required: [code, when]
            properties:
              code: {type: string}
              when: {type: array, items: {$ref: "#/components/schemas/Condition"}}

    Condition:
      type: object
      required: [parameter, is]
      properties:
        parameter: {type: string}
        is: {enum: [default, changed, given, absent, one_of, product_above, ratio_above, length_differs]}
        values: {type: array, items: {type: string}}
        limit: {type: number}
        other: {type: string}

    Parameters:
      type: object
      properties:
        # From here on `make openapi` writes this file, from lib/recipe/table.c.
        box:
          type: array
          minItems: 3
          maxItems: 3
          items: {type: number, minimum: 1.0e-12, maximum: 1000000000000}
          description: The width, height and depth of a box about the origin, to break in place of a mesh.
        seed: {type: integer, minimum: -9007199254740991, maximum: 9007199254740991, default: 0, description: Decides
            all that is random. Another seed gives other fragments.}
        format:
          type: string
          enum: [gltf, glb, json, obj, usdz, zip]
          default: gltf
          description: 'The result''s format: glTF as one JSON file, binary glTF, plain JSON arrays, Wavefront
            OBJ, USDZ, or a zip archive of an OBJ with its materials and images.'
        name: {type: string, minLength: 1, maxLength: 255, default: fractured, description: The name of the node
            that holds the fragments.}
        preset:
          type: string
          enum: [none, concrete, stone, glass, ceramic, wood, brick, metal]
          default: none
          description: 'A material: defaults scaled to the mesh, which every parameter that is given overrides.'
        unit:
          oneOf:
          - type: string
            enum: [m, cm, mm, in]
          - {type: number, minimum: 1.0e-12, maximum: 1000000000000}
          default: 1
          x-shapes-solid: true
          x-rules:
          - code: conflicting_parameter
            when:
            - {parameter: unit, is: changed}
            - {parameter: box, is: changed}
          description: The file's unit of length, by name or in metres. The result and all other parameters are
            in metres.
        up:
          type: string
          enum: [y, z]
          default: y
          x-shapes-solid: true
          x-rules:
          - code: conflicting_parameter
            when:
            - {parameter: up, is: changed}
            - {parameter: box, is: changed}
          description: The axis that points up in the file. The result and all other parameters have y up.
        repair:
          type: string
          enum: [auto, fill, thicken, none]
          default: auto
          x-shapes-solid: true
          description: 'How open parts become solid: by filling holes, by thickening, or by a choice for each.
            `none` refuses.'
        thickness: {type: number, minimum: 1.0e-12, maximum: 1000000000000, x-shapes-solid: true, description: 'The
            depth added behind a thickened surface. By default, 0.5% of the diagonal of the mesh''s bounds.'}
        overlaps:
          type: string
          enum: [unite, separate, keep]
          default: unite
          x-shapes-solid: true
          description: 'Where parts overlap: unite them, keep each a solid of its own, or keep them as they are
            and count the space twice.'
        hollow: {type: number, minimum: 1.0e-12, maximum: 1000000000000, x-shapes-solid: true, description: Leaves
            only a wall this thick behind the surface. What is thinner than twice this stays solid.}
        only:
          oneOf:
          - {type: string, minLength: 1, maxLength: 1000}
          - type: array
            minItems: 1
            maxItems: 64
            items: {type: string, minLength: 1, maxLength: 1000}
          x-shapes-solid: true
          description: 'The parts that break, while the rest stay whole: `material:GLOB`, `node:GLOB`, `part:3,4`,
            `at:x,y,z`, a glob for either name, or a list of these.'
        keep:
          oneOf:
          - {type: string, minLength: 1, maxLength: 1000}
          - type: array
            minItems: 1
            maxItems: 64
            items: {type: string, minLength: 1, maxLength: 1000}
          x-shapes-solid: true
          description: The parts that stay whole, selected as for `only`.
        exclude:
          oneOf:
          - {type: string, minLength: 1, maxLength: 1000}
          - type: array
            minItems: 1
            maxItems: 64
            items: {type: string, minLength: 1, maxLength: 1000}
          x-shapes-solid: true
          description: The parts that are left out before repair, selected as for `only`.
        helpers:
          type: string
          enum: [omit, keep]
          default: omit
          x-shapes-solid: true
          description: Whether collision meshes and coarser levels of detail, known by their names, are left out
            or kept.
        parts:
          type: array
          minItems: 0
          maxItems: 64
          items:
            type: object
            required: [select]
            propertyNames:
              enum: [select, whole, seed, preset, overlaps, hollow, pattern, count, piece_size, center, axis,
                radius, crater, steps, step_noise, points, rings, spokes, jitter, divisions, sites, weights, brick,
                planes, cutter, stencil, cells, min_distance, relax, stretch, grain, splinters, size_variation,
                islands, interior_color, interior_material, interior_finish, interior_texture, interior_normal,
                interior_uv_scale, density, merge_small, extent, hole, remove, gap, roughness, roughness_size,
                chipping, friction, restitution, strength]
          x-shapes-solid: true
          description: Rules, each with `select` and its own preset, pattern, shaping or material, or `whole`.
            A part follows the first that selects it, or else the job.
        pattern:
          type: string
          enum: [uniform, impact, hit, sphere, disk, curve, radial, grid, sites, slice, brick, planes, cutter,
            stencil, shatter, weak]
          default: uniform
          description: Where the cells' sites go or, for `slice`, `brick` and `planes`, where the cuts run.
        count:
          type: integer
          minimum: 1
          maximum: 10000000
          default: 50
          x-patterns: [uniform, impact, hit, sphere, disk, curve, shatter, weak]
          x-sizes: [rings, spokes, brick]
          description: How many sites to place, inside the solid wherever the pattern reaches it, or shards to
            make.
        piece_size:
          type: number
          minimum: 1.0e-12
          maximum: 1000000000000
          x-patterns: [uniform, impact, hit, sphere, disk, curve, shatter, weak]
          x-sizes: [rings, spokes, brick]
          description: 'Sets the count so that fragments are about this wide: at least 2, and at most `count`
            if that is given.'
        center:
          type: array
          minItems: 3
          maxItems: 3
          items: {type: number, minimum: -1.0e+18, maximum: 1.0e+18}
          description: The centre, for patterns that have one; with a preset, where it is hit. By default, the
            middle of the mesh's bounds.
        axis:
          oneOf:
          - type: string
            enum: [x, y, z]
          - type: array
            minItems: 3
            maxItems: 3
            items: {type: number, minimum: -1.0e+18, maximum: 1.0e+18}
          description: The direction, for patterns that have one. By default, a plate's normal or the bounds'
            thinnest side.
        radius:
          type: number
          minimum: 1.0e-12
          maximum: 1000000000000
          x-patterns: [impact, hit, sphere, disk, curve, radial, shatter]
          description: How far sites or cross cracks reach; for `impact`, their deviation; for `hit`, the size
            of the finest zone. By default, a quarter of the bounds' diagonal.
        crater:
          type: number
          minimum: 0
          maximum: 1000000000000
          default: 0
          x-patterns: [hit, brick]
          x-rules:
          - code: conflicting_parameter
            when:
            - {parameter: crater, is: changed}
            - {parameter: cells, is: changed}
          - code: conflicting_parameter
            when:
            - {parameter: crater, is: changed}
            - {parameter: stretch, is: changed}
          - code: conflicting_parameter
            when:
            - {parameter: crater, is: changed}
            - {parameter: grain, is: changed}
          description: The radius of a shallow bowl of small fragments at the surface nearest `center`, or within
            which bricks break. 0 for none.
        steps:
          type: integer
          minimum: 0
          maximum: 10000000
          default: 0
          x-patterns: [sphere, disk]
          description: How many evenly spaced shells or circles the sites lie on. With 0 they lie anywhere within
            `radius`.
        step_noise:
          type: number
          minimum: 0
          maximum: 1
          default: 0.05
          x-patterns: [sphere, disk]
          x-rules:
          - code: conflicting_parameter
            when:
            - {parameter: step_noise, is: changed}
            - {parameter: steps, is: default}
          - code: conflicting_parameter
            when:
            - {parameter: step_noise, is: given}
            - {parameter: steps, is: absent}
          description: The deviation of a site from its shell, as a share of the shell's radius. It needs `steps`.
        points:
          oneOf:
          - type: array
            minItems: 1
            maxItems: 10000000
            items:
              type: array
              minItems: 3
              maxItems: 3
              items: {type: number, minimum: -1.0e+18, maximum: 1.0e+18}
          - type: array
            minItems: 3
            maxItems: 30000000
            items: {type: number, minimum: -1.0e+18, maximum: 1.0e+18}
          x-patterns: [curve]
          x-selects: curve
          x-needed: true
          description: The corners of the line that sites gather along. Giving them selects the pattern `curve`.
        rings:
          type: integer
          minimum: 1
          maximum: 10000000
          default: 6
          x-patterns: [radial]
          x-rules:
          - code: bad_parameter
            when:
            - {parameter: rings, is: product_above, limit: 10000000, other: spokes}
          description: How many rings of sites surround `center`. The last lies at `radius`.
        spokes:
          type: integer
          minimum: 1
          maximum: 10000000
          default: 12
          x-patterns: [radial]
          description: How many sites each ring has.
        jitter:
          type: number
          minimum: 0
          maximum: 1
          x-patterns: [radial, grid, slice, shatter]
          description: How far sites or cuts stray from their regular places. By default, 0.3 for `radial`, 0.2
            for `shatter` and otherwise 0.
        divisions:
          oneOf:
          - {type: integer, minimum: 1, maximum: 10000000}
          - type: array
            minItems: 3
            maxItems: 3
            items: {type: integer, minimum: 1, maximum: 10000000}
          x-patterns: [grid, slice]
          x-rules:
          - code: bad_parameter
            when:
            - {parameter: divisions, is: product_above, limit: 10000000}
          description: How many parts the mesh's bounds are divided into along x, y and z. One number serves for
            all three.
        sites:
          oneOf:
          - type: array
            minItems: 1
            maxItems: 10000000
            items:
              type: array
              minItems: 3
              maxItems: 3
              items: {type: number, minimum: -1.0e+18, maximum: 1.0e+18}
          - type: array
            minItems: 3
            maxItems: 30000000
            items: {type: number, minimum: -1.0e+18, maximum: 1.0e+18}
          x-patterns: [sites]
          x-selects: sites
          x-needed: true
          description: Your own sites, in the mesh's world space. Giving them selects the pattern `sites`.
        weights:
          type: array
          minItems: 1
          maxItems: 10000000
          items: {type: number, minimum: -1.0e+36, maximum: 1.0e+36}
          x-patterns: [sites]
          x-rules:
          - code: conflicting_parameter
            when:
            - {parameter: weights, is: changed}
            - parameter: cells
              is: one_of
              values: [triangle]
          - code: bad_parameter
            when:
            - {parameter: weights, is: length_differs, other: sites}
            - {parameter: weights, is: changed}
          description: One number for each of `sites`. A point belongs to the site with the least squared distance
            less weight.
        brick:
          type: array
          minItems: 3
          maxItems: 3
          items: {type: number, minimum: 1.0e-12, maximum: 1000000000000}
          x-patterns: [brick]
          x-selects: brick
          description: A brick's width, height and depth; by default, scaled to the mesh. Giving it selects the
            pattern `brick`.
        planes:
          oneOf:
          - type: array
            minItems: 1
            maxItems: 1000
            items:
              type: array
              minItems: 4
              maxItems: 4
              items: {type: number, minimum: -1.0e+18, maximum: 1.0e+18}
          - type: array
            minItems: 4
            maxItems: 4000
            items: {type: number, minimum: -1.0e+18, maximum: 1.0e+18}
          x-patterns: [planes]
          x-selects: planes
          x-needed: true
          description: Your own cuts, each [a,b,c,d] for ax+by+cz=d. Giving them selects the pattern `planes`.
        cutter:
          type: string
          minLength: 1
          maxLength: 4096
          x-side-file: true
          x-patterns: [cutter]
          x-selects: cutter
          x-needed: true
          x-rules:
          - code: conflicting_parameter
            when:
            - {parameter: cutter, is: changed}
            - {parameter: gap, is: changed}
          description: A side file with a mesh in the model's space. What lies in each of its parts becomes a
            fragment, and so does the rest. Giving it selects the pattern `cutter`.
        stencil:
          type: string
          minLength: 1
          maxLength: 4096
          x-side-file: true
          x-patterns: [stencil]
          x-selects: stencil
          x-needed: true
          description: A side file, PNG or JPEG, whose regions become fragments. Giving it selects the pattern
            `stencil`.
        cells:
          type: string
          enum: [solid, prism, triangle]
          default: solid
          x-patterns: [uniform, impact, hit, sphere, disk, curve, radial, grid, sites]
          description: 'The cells'' shape: 3-D Voronoi cells, or 2-D Voronoi cells or Delaunay triangles extruded
            along `axis`.'
        min_distance:
          type: number
          minimum: 0
          maximum: 1000000000000
          default: 0
          x-patterns: [uniform, impact, hit, sphere, disk, curve, radial, grid, sites]
          description: No two sites are nearer than this. If not all fit, there are fewer, and a warning.
        relax:
          type: integer
          minimum: 0
          maximum: 100
          default: 0
          x-patterns: [uniform, impact, hit, sphere, disk, curve, radial, grid, sites]
          description: How many times each site moves to the middle of its cell, which evens out the fragments.
        stretch:
          type: array
          minItems: 3
          maxItems: 3
          items: {type: number, minimum: 1.0e-12, maximum: 1000000000000}
          default: [1, 1, 1]
          x-patterns: [uniform, impact, hit, sphere, disk, curve, radial, grid, sites]
          x-replaces: grain
          x-rules:
          - code: bad_parameter
            when:
            - {parameter: stretch, is: ratio_above, limit: 1000}
          - code: bad_parameter
            when:
            - {parameter: stretch, is: ratio_above, limit: 125}
            - {parameter: grain, is: changed}
          description: Factors on the cells' shape along x, y and z, the largest at most 1,000 times the smallest.
        grain:
          oneOf:
          - type: string
            enum: [auto, x, y, z]
          - type: array
            minItems: 3
            maxItems: 3
            items: {type: number, minimum: -1.0e+18, maximum: 1.0e+18}
          x-patterns: [uniform, impact, hit, sphere, disk, curve, radial, grid, sites]
          description: The direction along which cells are 8 times as long. `auto` follows each part's length
            or grooves.
        splinters:
          type: number
          minimum: 0
          maximum: 1
          default: 0
          x-patterns: [uniform, impact, hit, sphere, disk, curve, radial, grid, sites]
          x-rules:
          - code: conflicting_parameter
            when:
            - {parameter: splinters, is: changed}
            - {parameter: grain, is: default}
          description: How finely breaks that cross `grain` end in pointed, interlocking spikes.
        size_variation:
          type: number
          minimum: 0
          maximum: 1
          default: 0
          x-patterns: [uniform, impact, hit, sphere, disk, curve, radial, grid, sites]
          x-rules:
          - code: conflicting_parameter
            when:
            - {parameter: size_variation, is: changed}
            - parameter: cells
              is: one_of
              values: [triangle]
          description: How much random weights on the sites make the cells differ in size.
        islands:
          type: string
          enum: [split, keep]
          default: split
          description: Whether a cell's unconnected parts become fragments of their own or stay one.
        interior_color:
          oneOf:
          - {type: string, pattern: '^#?[0-9a-fA-F]{6}$'}
          - type: array
            minItems: 3
            maxItems: 3
            items: {type: number, minimum: 0, maximum: 1}
          description: 'The colour of cut faces: `#rrggbb` in sRGB, or three linear numbers. By default, the surface''s
            mean.'
        interior_material: {type: string, minLength: 1, maxLength: 255, description: 'The name of one of the mesh''s
            materials, of which cut faces get a copy.'}
        interior_finish:
          type: string
          enum: [none, concrete, stone, wood, brick]
          default: none
          description: Built-in colour and normal maps for cut faces, tinted by the part. A map or material of
            your own replaces them.
        interior_texture: {type: string, minLength: 1, maxLength: 4096, x-side-file: true, description: 'A side
            file, PNG or JPEG, that is the colour map of cut faces.'}
        interior_normal: {type: string, minLength: 1, maxLength: 4096, x-side-file: true, description: 'A side
            file, PNG or JPEG, that is the normal map of cut faces.'}
        interior_uv_scale: {type: number, minimum: 1.0e-12, maximum: 1000000000000, default: 1, description: How
            many times a texture repeats along one unit of length on cut faces. A finish fits it to the mesh.}
        density: {type: number, minimum: 1.0e-12, maximum: 1000000000000, default: 1000, description: 'The mass
            of one cubic unit, from which each fragment''s mass follows.'}
        layout:
          type: string
          enum: [nodes, merged, bodies, ucx]
          default: nodes
          x-rules:
          - code: conflicting_parameter
            when:
            - parameter: layout
              is: one_of
              values: [merged]
            - {parameter: animate, is: changed}
          - code: conflicting_parameter
            when:
            - parameter: layout
              is: one_of
              values: [merged]
            - {parameter: levels, is: changed}
          description: A node for each fragment, one mesh whose `_FRAGMENT` attribute numbers them, rigid bodies
            for a game engine, or those with hulls named for Unreal.
        merge_small: {type: number, minimum: 0, maximum: 1, default: 0, description: A fragment under this share
            of the mean volume joins the neighbour that it shares most area with.}
        extent: {type: number, minimum: 0, maximum: 1000000000000, description: Only cells with a site this near
            `center` break off. The rest stay in one piece.}
        hole: {type: number, minimum: 0, maximum: 1000000000000, description: Cells with a site this near `center`
            are left out.}
        remove: {type: number, minimum: 0, maximum: 0.999999, default: 0, description: The share of the fragments
            that is left out at random.}
        gap: {type: number, minimum: 0, maximum: 1000000000000, default: 0, description: The width of the cracks.
            The outer surface does not move.}
        roughness: {type: number, minimum: 0, maximum: 1000000000000, default: 0, description: The height of the
            noise on cut faces. Neighbours still fit exactly.}
        roughness_size:
          type: number
          minimum: 1.0e-12
          maximum: 1000000000000
          x-rules:
          - code: conflicting_parameter
            when:
            - {parameter: roughness_size, is: changed}
            - {parameter: roughness, is: default}
          description: The wavelength of `roughness`. By default, it is scaled to the job.
        chipping: {type: number, minimum: 0, maximum: 1, default: 0, description: How much is chipped off the
            edges where cracks meet the surface. Chips are fragments of their own.}
        levels:
          type: array
          minItems: 0
          maxItems: 8
          items:
            type: object
            propertyNames:
              enum: [seed, pattern, count, piece_size, center, axis, radius, crater, steps, step_noise, points,
                rings, spokes, jitter, divisions, sites, weights, brick, planes, cutter, stencil, cells, min_distance,
                relax, stretch, grain, splinters, size_variation]
          description: Sets of pattern parameters. Each breaks every fragment of the level before again.
        clusters: {type: integer, minimum: 0, maximum: 10000000, default: 0, description: How many connected clusters
            the fragments are grouped into. 0 for none.}
        physics:
          type: boolean
          default: false
          x-implied-by:
            parameter: layout
            is: one_of
            values: [bodies, ucx]
          x-rules:
          - code: conflicting_parameter
            when:
            - {parameter: physics, is: default}
            - parameter: layout
              is: one_of
              values: [bodies, ucx]
          - code: conflicting_parameter
            when:
            - {parameter: physics, is: changed}
            - parameter: format
              is: one_of
              values: [obj, zip]
          description: Adds the collider and the inertia of each fragment. The layouts `bodies` and `ucx` imply
            it.
        hulls:
          type: integer
          minimum: 1
          maximum: 64
          default: 16
          x-rules:
          - code: conflicting_parameter
            when:
            - {parameter: hulls, is: changed}
            - parameter: layout
              is: one_of
              values: [nodes]
          - code: conflicting_parameter
            when:
            - {parameter: hulls, is: changed}
            - {parameter: physics, is: default}
          description: The most convex hulls in the collider of one fragment. `layout=nodes` always has one.
        hull_vertices:
          type: integer
          minimum: 4
          maximum: 255
          default: 32
          x-rules:
          - code: conflicting_parameter
            when:
            - {parameter: hull_vertices, is: changed}
            - {parameter: physics, is: default}
          description: The most vertices that a hull has. It needs `physics`.
        friction:
          type: number
          minimum: 0
          maximum: 10
          x-rules:
          - code: conflicting_parameter
            when:
            - {parameter: friction, is: changed}
            - {parameter: physics, is: default}
          description: The colliders' coefficient of friction. By default, the engine chooses. It needs `physics`.
        restitution:
          type: number
          minimum: 0
          maximum: 1
          x-rules:
          - code: conflicting_parameter
            when:
            - {parameter: restitution, is: changed}
            - {parameter: physics, is: default}
          description: The share of its speed that a collider keeps in a bounce. By default, the engine chooses.
            It needs `physics`.
        bonds: {type: boolean, default: false, description: 'Reports which fragments touch, with the area, centroid
            and normal of each contact.'}
        strength: {type: number, minimum: 1.0e-06, maximum: 1000000000000000, default: 1000000, description: 'The
            stress that parts a bond, in pascals. A bond''s `strength` is this times its area.'}
        anchor:
          oneOf:
          - type: string
            enum: [none, bottom, rim]
          - type: array
            minItems: 6
            maxItems: 6
            items: {type: number, minimum: -1.0e+18, maximum: 1.0e+18}
          default: none
          description: 'Fragments that touch this are static: the bounds'' `bottom`, their `rim` around `axis`,
            or a box.'
        hinges:
          type: boolean
          default: false
          x-implied-by:
            parameter: animate
            is: one_of
            values: [peel]
          x-rules:
          - code: conflicting_parameter
            when:
            - {parameter: hinges, is: default}
            - parameter: animate
              is: one_of
              values: [peel]
          description: Hinges each fragment to its next neighbour away from `center`. `animate=peel` implies it.
        debris:
          type: number
          minimum: 0
          maximum: 1
          default: 0.1
          x-rules:
          - code: conflicting_parameter
            when:
            - {parameter: debris, is: changed}
            - {parameter: hinges, is: default}
          description: The share of the fragments that get no hinge. It needs `hinges`.
        animate:
          type: string
          enum: [none, explode, bullet, peel]
          default: none
          x-rules:
          - code: conflicting_parameter
            when:
            - {parameter: animate, is: changed}
            - parameter: format
              is: one_of
              values: [json, obj, zip]
          description: 'Bakes an animation: pushed from `center`, pushed along `axis`, or bent about the hinges.'
        force:
          type: number
          minimum: 0
          maximum: 1000000000000
          x-rules:
          - code: conflicting_parameter
            when:
            - {parameter: force, is: changed}
            - {parameter: animate, is: default}
          description: How hard `animate` pushes or bends, as a multiple of what suits the mesh. By default, 1.
        duration:
          type: number
          minimum: 0.01
          maximum: 3600
          x-rules:
          - code: conflicting_parameter
            when:
            - {parameter: duration, is: changed}
            - {parameter: animate, is: default}
          description: The length of the animation in seconds. By default, long enough for every fragment to come
            to rest.
        gravity:
          oneOf:
          - {type: number, minimum: -1000000000000, maximum: 1000000000000}
          - type: array
            minItems: 3
            maxItems: 3
            items: {type: number, minimum: -1000000000000, maximum: 1000000000000}
          default: [0, -9.81, 0]
          x-rules:
          - code: conflicting_parameter
            when:
            - {parameter: gravity, is: changed}
            - {parameter: animate, is: default}
          description: 'The acceleration in the animation: a vector, or one number along -y.'
        floor:
          type: number
          minimum: -1.0e+18
          maximum: 1.0e+18
          x-rules:
          - code: conflicting_parameter
            when:
            - {parameter: floor, is: changed}
            - {parameter: animate, is: default}
          description: The y below which no fragment falls. By default, the bottom of the mesh's bounds.
        rebuild:
          type: boolean
          default: false
          x-rules:
          - code: conflicting_parameter
            when:
            - {parameter: rebuild, is: changed}
            - {parameter: animate, is: default}
          description: The animation ends by drawing every fragment back to its place.
