# Generated from the code by scripts/spec.
openapi: 3.1.0
info:
  title: kmeans-service
  description: Post rows, poll the job, get clusters; then score new rows against them.
  version: '1'
paths:
  /v1/jobs:
    get:
      tags:
      - jobs
      summary: Your jobs, newest first, without their results.
      operationId: list_jobs
      parameters:
      - name: status
        in: query
        required: false
        schema:
          title: Status
          anyOf:
          - enum:
            - queued
            - running
            - succeeded
            - failed
            - cancelled
            type: string
          - type: 'null'
      - name: limit
        in: query
        required: false
        schema:
          title: Limit
          maximum: 1000
          minimum: 1.0
          type: integer
          default: 50
      - name: cursor
        in: query
        required: false
        schema:
          title: Cursor
          anyOf:
          - pattern: ^[0-9]{1,18}$
            type: string
          - type: 'null'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/JobPage'
        '400':
          $ref: '#/components/responses/Problem400'
        '401':
          $ref: '#/components/responses/Problem401'
        '403':
          $ref: '#/components/responses/Problem403'
        '414':
          $ref: '#/components/responses/Problem414'
        '422':
          $ref: '#/components/responses/Problem422'
        '429':
          $ref: '#/components/responses/Problem429'
        '431':
          $ref: '#/components/responses/Problem431'
        '503':
          $ref: '#/components/responses/Problem503'
      deprecated: false
      security:
      - key: []
      - {}
    post:
      tags:
      - jobs
      summary: 'Cluster rows: JSON with its options, or a file with the options in the query string.'
      operationId: submit_job
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          headers:
            Retry-After:
              required: true
              schema:
                type: integer
            Location:
              required: true
              schema:
                type: string
        '400':
          $ref: '#/components/responses/Problem400'
        '401':
          $ref: '#/components/responses/Problem401'
        '403':
          $ref: '#/components/responses/Problem403'
        '408':
          $ref: '#/components/responses/Problem408'
        '413':
          $ref: '#/components/responses/Problem413'
        '414':
          $ref: '#/components/responses/Problem414'
        '415':
          $ref: '#/components/responses/Problem415'
        '422':
          $ref: '#/components/responses/Problem422'
        '429':
          $ref: '#/components/responses/Problem429'
        '431':
          $ref: '#/components/responses/Problem431'
        '503':
          $ref: '#/components/responses/Problem503'
      deprecated: false
      parameters:
      - name: Prefer
        in: header
        description: '`wait=N` holds the answer until the job ends, for N seconds at most.'
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: A repeat of the request with this key returns the first job.
        schema:
          type: string
      - name: columns
        in: query
        description: Names a matrix's columns; selects a table's.
        explode: false
        schema:
          items:
            maxLength: 1000
            type: string
          minItems: 1
          type: array
      - name: delimiter
        in: query
        description: The character between the cells of a text file, or `tab` or `space`.
        explode: false
        schema:
          type: string
      - name: decimal
        in: query
        description: The decimal mark of numbers that are written as text.
        explode: false
        schema:
          enum:
          - .
          - ','
          type: string
      - name: header
        in: query
        description: Whether the file has column names, or the line they are on (from 1).
        explode: false
        schema:
          anyOf:
          - type: boolean
          - minimum: 1
            type: integer
      - name: encoding
        in: query
        description: A text file's character set if not Unicode, such as `windows-1252`.
        explode: false
        schema:
          maxLength: 1000
          type: string
      - name: sheet
        in: query
        description: A workbook's sheet, by name or by position (from 1).
        explode: false
        schema:
          anyOf:
          - maxLength: 1000
            type: string
          - minimum: 1
            type: integer
      - name: categorical
        in: query
        description: Table columns to one-hot encode.
        explode: false
        schema:
          items:
            maxLength: 1000
            type: string
          type: array
      - name: weight_column
        in: query
        description: The column that holds row weights.
        explode: false
        schema:
          maxLength: 1000
          type: string
      - name: id_column
        in: query
        description: The table column to put beside the labels. Found if not given.
        explode: false
        schema:
          maxLength: 1000
          type: string
      - name: missing
        in: query
        description: 'What a gap gets. Default: `mean` for a table, `error` for a matrix.'
        explode: false
        schema:
          enum:
          - error
          - mean
          type: string
      - name: k
        in: query
        description: Number of clusters. Without it, the job sweeps.
        explode: false
        schema:
          maximum: 2147483647
          minimum: 1
          type: integer
      - name: k_min
        in: query
        description: First k of the sweep. Default 1.
        explode: false
        schema:
          maximum: 2147483647
          minimum: 1
          type: integer
      - name: k_max
        in: query
        description: 'Last k of the sweep. Default: from the data.'
        explode: false
        schema:
          maximum: 2147483647
          minimum: 1
          type: integer
      - name: restarts
        in: query
        description: 'Seeded starts. Default: from the data.'
        explode: false
        schema:
          maximum: 2147483647
          minimum: 1
          type: integer
      - name: seed
        in: query
        description: The same seed gives the same answer.
        explode: false
        schema:
          maximum: 9007199254740992
          minimum: 0
          title: Seed
          type: integer
      - name: max_iter
        in: query
        description: Most Lloyd iterations in a run.
        explode: false
        schema:
          maximum: 2147483647
          minimum: 1
          title: Max Iter
          type: integer
      - name: tol
        in: query
        description: Relative; 0 runs until no label changes.
        explode: false
        schema:
          minimum: 0
          title: Tol
          type: number
      - name: metric
        in: query
        description: '`cosine` clusters directions.'
        explode: false
        schema:
          enum:
          - euclidean
          - cosine
          title: Metric
          type: string
      - name: scale
        in: query
        description: '`standard` gives every column the same weight, whatever its units.'
        explode: false
        schema:
          enum:
          - none
          - standard
          title: Scale
          type: string
      - name: contamination
        in: query
        description: Share of rows above the anomaly threshold.
        explode: false
        schema:
          maximum: 0.5
          minimum: 0
          title: Contamination
          type: number
      - name: timeout
        in: query
        description: Seconds that the job may run.
        explode: false
        schema:
          exclusiveMinimum: 0
          type: number
      - name: ttl
        in: query
        description: Seconds that its results are kept.
        explode: false
        schema:
          exclusiveMinimum: 0
          type: number
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/JobRequest'
            example:
              data:
              - - 1
                - 1
              - - 1
                - 2
              - - 2
                - 1
              - - 8
                - 8
              - - 8
                - 9
              - - 9
                - 8
              k: 2
          multipart/form-data:
            schema:
              type: object
              properties:
                file:
                  type: string
                  format: binary
                options:
                  type: string
                  description: A JSON object.
              required:
              - file
          application/x-npy:
            schema:
              type: string
              format: binary
          text/csv:
            schema:
              type: string
              format: binary
          text/tab-separated-values:
            schema:
              type: string
              format: binary
          application/x-ndjson:
            schema:
              type: string
              format: binary
          application/vnd.apache.parquet:
            schema:
              type: string
              format: binary
          application/vnd.apache.arrow.stream:
            schema:
              type: string
              format: binary
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
            schema:
              type: string
              format: binary
      security:
      - key: []
      - {}
  /v1/jobs/{job_id}:
    get:
      tags:
      - jobs
      summary: The job, in any state.
      operationId: get_job
      parameters:
      - name: job_id
        in: path
        required: true
        schema:
          title: Job Id
          pattern: ^[0-9a-f]{24}$
          type: string
      - name: Prefer
        in: header
        description: '`wait=N` holds the answer until the job ends, for N seconds at most.'
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '400':
          $ref: '#/components/responses/Problem400'
        '401':
          $ref: '#/components/responses/Problem401'
        '403':
          $ref: '#/components/responses/Problem403'
        '404':
          $ref: '#/components/responses/Problem404'
        '414':
          $ref: '#/components/responses/Problem414'
        '422':
          $ref: '#/components/responses/Problem422'
        '429':
          $ref: '#/components/responses/Problem429'
        '431':
          $ref: '#/components/responses/Problem431'
        '503':
          $ref: '#/components/responses/Problem503'
      deprecated: false
      security:
      - key: []
      - {}
    delete:
      tags:
      - jobs
      summary: Stop the job and remove it with its data.
      operationId: delete_job
      parameters:
      - name: job_id
        in: path
        required: true
        schema:
          title: Job Id
          pattern: ^[0-9a-f]{24}$
          type: string
      responses:
        '204':
          description: No Content
        '400':
          $ref: '#/components/responses/Problem400'
        '401':
          $ref: '#/components/responses/Problem401'
        '403':
          $ref: '#/components/responses/Problem403'
        '404':
          $ref: '#/components/responses/Problem404'
        '414':
          $ref: '#/components/responses/Problem414'
        '422':
          $ref: '#/components/responses/Problem422'
        '429':
          $ref: '#/components/responses/Problem429'
        '431':
          $ref: '#/components/responses/Problem431'
        '503':
          $ref: '#/components/responses/Problem503'
      deprecated: false
      security:
      - key: []
      - {}
  /v1/jobs/{job_id}/cancel:
    post:
      tags:
      - jobs
      summary: Stop the job. One that has ended stays as it is.
      operationId: cancel_job
      parameters:
      - name: job_id
        in: path
        required: true
        schema:
          title: Job Id
          pattern: ^[0-9a-f]{24}$
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '400':
          $ref: '#/components/responses/Problem400'
        '401':
          $ref: '#/components/responses/Problem401'
        '403':
          $ref: '#/components/responses/Problem403'
        '404':
          $ref: '#/components/responses/Problem404'
        '414':
          $ref: '#/components/responses/Problem414'
        '422':
          $ref: '#/components/responses/Problem422'
        '429':
          $ref: '#/components/responses/Problem429'
        '431':
          $ref: '#/components/responses/Problem431'
        '503':
          $ref: '#/components/responses/Problem503'
      deprecated: false
      security:
      - key: []
      - {}
  /v1/jobs/{job_id}/labels:
    get:
      tags:
      - results
      summary: Each row's cluster, in input order. `Accept` chooses JSON, CSV or npy.
      operationId: get_labels
      parameters:
      - name: job_id
        in: path
        required: true
        schema:
          title: Job Id
          pattern: ^[0-9a-f]{24}$
          type: string
      - name: offset
        in: query
        required: false
        schema:
          title: Offset
          maximum: 9007199254740992
          minimum: 0.0
          type: integer
          default: 0
      - name: limit
        in: query
        description: 'Default: all rows.'
        required: false
        schema:
          title: Limit
          anyOf:
          - maximum: 9007199254740992
            minimum: 1.0
            type: integer
          - type: 'null'
          description: 'Default: all rows.'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Labels'
            text/csv:
              schema:
                type: string
                format: binary
            application/x-npy:
              schema:
                type: string
                format: binary
        '400':
          $ref: '#/components/responses/Problem400'
        '401':
          $ref: '#/components/responses/Problem401'
        '403':
          $ref: '#/components/responses/Problem403'
        '404':
          $ref: '#/components/responses/Problem404'
        '409':
          $ref: '#/components/responses/Problem409'
        '414':
          $ref: '#/components/responses/Problem414'
        '422':
          $ref: '#/components/responses/Problem422'
        '429':
          $ref: '#/components/responses/Problem429'
        '431':
          $ref: '#/components/responses/Problem431'
        '503':
          $ref: '#/components/responses/Problem503'
      deprecated: false
      security:
      - key: []
      - {}
  /v1/jobs/{job_id}/predict:
    post:
      tags:
      - results
      summary: The nearest centroid of each new row.
      operationId: predict
      parameters:
      - name: job_id
        in: path
        required: true
        schema:
          title: Job Id
          pattern: ^[0-9a-f]{24}$
          type: string
      - name: columns
        in: query
        description: Names a matrix's columns; selects a table's.
        explode: false
        schema:
          items:
            maxLength: 1000
            type: string
          minItems: 1
          type: array
      - name: delimiter
        in: query
        description: The character between the cells of a text file, or `tab` or `space`.
        explode: false
        schema:
          type: string
      - name: decimal
        in: query
        description: The decimal mark of numbers that are written as text.
        explode: false
        schema:
          enum:
          - .
          - ','
          type: string
      - name: header
        in: query
        description: Whether the file has column names, or the line they are on (from 1).
        explode: false
        schema:
          anyOf:
          - type: boolean
          - minimum: 1
            type: integer
      - name: encoding
        in: query
        description: A text file's character set if not Unicode, such as `windows-1252`.
        explode: false
        schema:
          maxLength: 1000
          type: string
      - name: sheet
        in: query
        description: A workbook's sheet, by name or by position (from 1).
        explode: false
        schema:
          anyOf:
          - maxLength: 1000
            type: string
          - minimum: 1
            type: integer
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Prediction'
            text/csv:
              schema:
                type: string
                format: binary
            application/x-npy:
              schema:
                type: string
                format: binary
        '400':
          $ref: '#/components/responses/Problem400'
        '401':
          $ref: '#/components/responses/Problem401'
        '403':
          $ref: '#/components/responses/Problem403'
        '404':
          $ref: '#/components/responses/Problem404'
        '408':
          $ref: '#/components/responses/Problem408'
        '409':
          $ref: '#/components/responses/Problem409'
        '413':
          $ref: '#/components/responses/Problem413'
        '414':
          $ref: '#/components/responses/Problem414'
        '415':
          $ref: '#/components/responses/Problem415'
        '422':
          $ref: '#/components/responses/Problem422'
        '429':
          $ref: '#/components/responses/Problem429'
        '431':
          $ref: '#/components/responses/Problem431'
        '503':
          $ref: '#/components/responses/Problem503'
      deprecated: false
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PredictRequest'
            example:
              data:
              - - 1
                - 1
              - - 9
                - 9
          multipart/form-data:
            schema:
              type: object
              properties:
                file:
                  type: string
                  format: binary
                options:
                  type: string
                  description: A JSON object.
              required:
              - file
          application/x-npy:
            schema:
              type: string
              format: binary
          text/csv:
            schema:
              type: string
              format: binary
          text/tab-separated-values:
            schema:
              type: string
              format: binary
          application/x-ndjson:
            schema:
              type: string
              format: binary
          application/vnd.apache.parquet:
            schema:
              type: string
              format: binary
          application/vnd.apache.arrow.stream:
            schema:
              type: string
              format: binary
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
            schema:
              type: string
              format: binary
      security:
      - key: []
      - {}
  /v1/jobs/{job_id}/anomalies:
    get:
      tags:
      - results
      summary: The most anomalous training rows, worst first.
      operationId: get_anomalies
      parameters:
      - name: job_id
        in: path
        required: true
        schema:
          title: Job Id
          pattern: ^[0-9a-f]{24}$
          type: string
      - name: limit
        in: query
        description: At most the flagged rows or 10,000, whichever is more.
        required: false
        schema:
          title: Limit
          maximum: 9007199254740992
          minimum: 1.0
          type: integer
          description: At most the flagged rows or 10,000, whichever is more.
          default: 100
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TrainingAnomalies'
            text/csv:
              schema:
                type: string
                format: binary
            application/x-npy:
              schema:
                type: string
                format: binary
        '400':
          $ref: '#/components/responses/Problem400'
        '401':
          $ref: '#/components/responses/Problem401'
        '403':
          $ref: '#/components/responses/Problem403'
        '404':
          $ref: '#/components/responses/Problem404'
        '409':
          $ref: '#/components/responses/Problem409'
        '414':
          $ref: '#/components/responses/Problem414'
        '422':
          $ref: '#/components/responses/Problem422'
        '429':
          $ref: '#/components/responses/Problem429'
        '431':
          $ref: '#/components/responses/Problem431'
        '503':
          $ref: '#/components/responses/Problem503'
      deprecated: false
      security:
      - key: []
      - {}
    post:
      tags:
      - results
      summary: Which new rows are anomalies.
      operationId: score_anomalies
      parameters:
      - name: job_id
        in: path
        required: true
        schema:
          title: Job Id
          pattern: ^[0-9a-f]{24}$
          type: string
      - name: columns
        in: query
        description: Names a matrix's columns; selects a table's.
        explode: false
        schema:
          items:
            maxLength: 1000
            type: string
          minItems: 1
          type: array
      - name: delimiter
        in: query
        description: The character between the cells of a text file, or `tab` or `space`.
        explode: false
        schema:
          type: string
      - name: decimal
        in: query
        description: The decimal mark of numbers that are written as text.
        explode: false
        schema:
          enum:
          - .
          - ','
          type: string
      - name: header
        in: query
        description: Whether the file has column names, or the line they are on (from 1).
        explode: false
        schema:
          anyOf:
          - type: boolean
          - minimum: 1
            type: integer
      - name: encoding
        in: query
        description: A text file's character set if not Unicode, such as `windows-1252`.
        explode: false
        schema:
          maxLength: 1000
          type: string
      - name: sheet
        in: query
        description: A workbook's sheet, by name or by position (from 1).
        explode: false
        schema:
          anyOf:
          - maxLength: 1000
            type: string
          - minimum: 1
            type: integer
      - name: contamination
        in: query
        description: Flag rows that score above all but this share of the training rows.
        explode: false
        schema:
          maximum: 0.5
          minimum: 0
          type: number
      - name: max_distance
        in: query
        description: Flag rows further than this from their centroid instead.
        explode: false
        schema:
          minimum: 0
          type: number
      - name: explain
        in: query
        description: Name this many contributing columns a row.
        explode: false
        schema:
          maximum: 100
          minimum: 0
          title: Explain
          type: integer
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Anomalies'
            text/csv:
              schema:
                type: string
                format: binary
            application/x-npy:
              schema:
                type: string
                format: binary
        '400':
          $ref: '#/components/responses/Problem400'
        '401':
          $ref: '#/components/responses/Problem401'
        '403':
          $ref: '#/components/responses/Problem403'
        '404':
          $ref: '#/components/responses/Problem404'
        '408':
          $ref: '#/components/responses/Problem408'
        '409':
          $ref: '#/components/responses/Problem409'
        '413':
          $ref: '#/components/responses/Problem413'
        '414':
          $ref: '#/components/responses/Problem414'
        '415':
          $ref: '#/components/responses/Problem415'
        '422':
          $ref: '#/components/responses/Problem422'
        '429':
          $ref: '#/components/responses/Problem429'
        '431':
          $ref: '#/components/responses/Problem431'
        '503':
          $ref: '#/components/responses/Problem503'
      deprecated: false
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AnomalyRequest'
            example:
              data:
              - - 1
                - 1
              - - 40
                - 40
          multipart/form-data:
            schema:
              type: object
              properties:
                file:
                  type: string
                  format: binary
                options:
                  type: string
                  description: A JSON object.
              required:
              - file
          application/x-npy:
            schema:
              type: string
              format: binary
          text/csv:
            schema:
              type: string
              format: binary
          text/tab-separated-values:
            schema:
              type: string
              format: binary
          application/x-ndjson:
            schema:
              type: string
              format: binary
          application/vnd.apache.parquet:
            schema:
              type: string
              format: binary
          application/vnd.apache.arrow.stream:
            schema:
              type: string
              format: binary
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
            schema:
              type: string
              format: binary
      security:
      - key: []
      - {}
  /v1/jobs/{job_id}/plots/elbow.{format}:
    get:
      tags:
      - pictures
      summary: SSE against k, with the recommended k and the evidence for it.
      operationId: plot_elbow
      parameters:
      - name: job_id
        in: path
        required: true
        schema:
          title: Job Id
          pattern: ^[0-9a-f]{24}$
          type: string
      - name: format
        in: path
        required: true
        schema:
          title: Format
          enum:
          - svg
          - png
          type: string
      responses:
        '200':
          description: The picture.
          content:
            image/svg+xml:
              schema:
                type: string
                format: binary
            image/png:
              schema:
                type: string
                format: binary
        '400':
          $ref: '#/components/responses/Problem400'
        '401':
          $ref: '#/components/responses/Problem401'
        '403':
          $ref: '#/components/responses/Problem403'
        '404':
          $ref: '#/components/responses/Problem404'
        '409':
          $ref: '#/components/responses/Problem409'
        '414':
          $ref: '#/components/responses/Problem414'
        '422':
          $ref: '#/components/responses/Problem422'
        '429':
          $ref: '#/components/responses/Problem429'
        '431':
          $ref: '#/components/responses/Problem431'
        '503':
          $ref: '#/components/responses/Problem503'
      deprecated: false
      security:
      - key: []
      - {}
  /v1/jobs/{job_id}/plots/clusters.{format}:
    get:
      tags:
      - pictures
      summary: A sample of the rows coloured by cluster, with the centroids and the worst anomalies.
      operationId: plot_clusters
      parameters:
      - name: job_id
        in: path
        required: true
        schema:
          title: Job Id
          pattern: ^[0-9a-f]{24}$
          type: string
      - name: format
        in: path
        required: true
        schema:
          title: Format
          enum:
          - svg
          - png
          type: string
      responses:
        '200':
          description: The picture.
          content:
            image/svg+xml:
              schema:
                type: string
                format: binary
            image/png:
              schema:
                type: string
                format: binary
        '400':
          $ref: '#/components/responses/Problem400'
        '401':
          $ref: '#/components/responses/Problem401'
        '403':
          $ref: '#/components/responses/Problem403'
        '404':
          $ref: '#/components/responses/Problem404'
        '409':
          $ref: '#/components/responses/Problem409'
        '414':
          $ref: '#/components/responses/Problem414'
        '422':
          $ref: '#/components/responses/Problem422'
        '429':
          $ref: '#/components/responses/Problem429'
        '431':
          $ref: '#/components/responses/Problem431'
        '503':
          $ref: '#/components/responses/Problem503'
      deprecated: false
      security:
      - key: []
      - {}
  /v1/jobs/{job_id}/report:
    get:
      tags:
      - pictures
      summary: 'One self-contained page: plots, profiles, top anomalies, columns and warnings.'
      operationId: get_report
      parameters:
      - name: job_id
        in: path
        required: true
        schema:
          title: Job Id
          pattern: ^[0-9a-f]{24}$
          type: string
      responses:
        '200':
          description: The report.
          content:
            text/html:
              schema:
                type: string
                format: binary
        '400':
          $ref: '#/components/responses/Problem400'
        '401':
          $ref: '#/components/responses/Problem401'
        '403':
          $ref: '#/components/responses/Problem403'
        '404':
          $ref: '#/components/responses/Problem404'
        '409':
          $ref: '#/components/responses/Problem409'
        '414':
          $ref: '#/components/responses/Problem414'
        '422':
          $ref: '#/components/responses/Problem422'
        '429':
          $ref: '#/components/responses/Problem429'
        '431':
          $ref: '#/components/responses/Problem431'
        '503':
          $ref: '#/components/responses/Problem503'
      deprecated: false
      security:
      - key: []
      - {}
  /v1/models/{name}:
    get:
      tags:
      - models
      summary: The model, with the options, input and result of the job that it came from.
      operationId: get_model
      parameters:
      - name: name
        in: path
        required: true
        schema:
          title: Name
          pattern: ^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/NamedModel'
        '400':
          $ref: '#/components/responses/Problem400'
        '401':
          $ref: '#/components/responses/Problem401'
        '403':
          $ref: '#/components/responses/Problem403'
        '404':
          $ref: '#/components/responses/Problem404'
        '414':
          $ref: '#/components/responses/Problem414'
        '422':
          $ref: '#/components/responses/Problem422'
        '429':
          $ref: '#/components/responses/Problem429'
        '431':
          $ref: '#/components/responses/Problem431'
        '503':
          $ref: '#/components/responses/Problem503'
      deprecated: false
      security:
      - key: []
      - {}
    put:
      tags:
      - models
      summary: Keep a job's model under this name, with no expiry. One that is there is replaced.
      operationId: put_model
      parameters:
      - name: name
        in: path
        required: true
        schema:
          title: Name
          pattern: ^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$
          type: string
      requestBody:
        content:
          application/json:
            schema:
              title: ModelRequest
              required:
              - job_id
              type: object
              properties:
                job_id:
                  title: Job Id
                  pattern: ^[0-9a-f]{24}$
                  type: string
              additionalProperties: false
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/NamedModel'
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/NamedModel'
        '400':
          $ref: '#/components/responses/Problem400'
        '401':
          $ref: '#/components/responses/Problem401'
        '403':
          $ref: '#/components/responses/Problem403'
        '404':
          $ref: '#/components/responses/Problem404'
        '408':
          $ref: '#/components/responses/Problem408'
        '409':
          $ref: '#/components/responses/Problem409'
        '413':
          $ref: '#/components/responses/Problem413'
        '414':
          $ref: '#/components/responses/Problem414'
        '415':
          $ref: '#/components/responses/Problem415'
        '422':
          $ref: '#/components/responses/Problem422'
        '429':
          $ref: '#/components/responses/Problem429'
        '431':
          $ref: '#/components/responses/Problem431'
        '503':
          $ref: '#/components/responses/Problem503'
      deprecated: false
      security:
      - key: []
      - {}
    delete:
      tags:
      - models
      summary: Remove the model.
      operationId: delete_model
      parameters:
      - name: name
        in: path
        required: true
        schema:
          title: Name
          pattern: ^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$
          type: string
      responses:
        '204':
          description: No Content
        '400':
          $ref: '#/components/responses/Problem400'
        '401':
          $ref: '#/components/responses/Problem401'
        '403':
          $ref: '#/components/responses/Problem403'
        '404':
          $ref: '#/components/responses/Problem404'
        '414':
          $ref: '#/components/responses/Problem414'
        '422':
          $ref: '#/components/responses/Problem422'
        '429':
          $ref: '#/components/responses/Problem429'
        '431':
          $ref: '#/components/responses/Problem431'
        '503':
          $ref: '#/components/responses/Problem503'
      deprecated: false
      security:
      - key: []
      - {}
  /v1/models:
    get:
      tags:
      - models
      summary: Your models, in order of name.
      operationId: list_models
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          title: Limit
          maximum: 1000
          minimum: 1.0
          type: integer
          default: 100
      - name: cursor
        in: query
        required: false
        schema:
          title: Cursor
          anyOf:
          - pattern: ^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$
            type: string
          - type: 'null'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelPage'
        '400':
          $ref: '#/components/responses/Problem400'
        '401':
          $ref: '#/components/responses/Problem401'
        '403':
          $ref: '#/components/responses/Problem403'
        '414':
          $ref: '#/components/responses/Problem414'
        '422':
          $ref: '#/components/responses/Problem422'
        '429':
          $ref: '#/components/responses/Problem429'
        '431':
          $ref: '#/components/responses/Problem431'
        '503':
          $ref: '#/components/responses/Problem503'
      deprecated: false
      security:
      - key: []
      - {}
  /v1/models/{name}/predict:
    post:
      tags:
      - models
      summary: The nearest centroid of each new row.
      operationId: predict_by_name
      parameters:
      - name: name
        in: path
        required: true
        schema:
          title: Name
          pattern: ^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$
          type: string
      - name: columns
        in: query
        description: Names a matrix's columns; selects a table's.
        explode: false
        schema:
          items:
            maxLength: 1000
            type: string
          minItems: 1
          type: array
      - name: delimiter
        in: query
        description: The character between the cells of a text file, or `tab` or `space`.
        explode: false
        schema:
          type: string
      - name: decimal
        in: query
        description: The decimal mark of numbers that are written as text.
        explode: false
        schema:
          enum:
          - .
          - ','
          type: string
      - name: header
        in: query
        description: Whether the file has column names, or the line they are on (from 1).
        explode: false
        schema:
          anyOf:
          - type: boolean
          - minimum: 1
            type: integer
      - name: encoding
        in: query
        description: A text file's character set if not Unicode, such as `windows-1252`.
        explode: false
        schema:
          maxLength: 1000
          type: string
      - name: sheet
        in: query
        description: A workbook's sheet, by name or by position (from 1).
        explode: false
        schema:
          anyOf:
          - maxLength: 1000
            type: string
          - minimum: 1
            type: integer
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Prediction'
            text/csv:
              schema:
                type: string
                format: binary
            application/x-npy:
              schema:
                type: string
                format: binary
        '400':
          $ref: '#/components/responses/Problem400'
        '401':
          $ref: '#/components/responses/Problem401'
        '403':
          $ref: '#/components/responses/Problem403'
        '404':
          $ref: '#/components/responses/Problem404'
        '408':
          $ref: '#/components/responses/Problem408'
        '413':
          $ref: '#/components/responses/Problem413'
        '414':
          $ref: '#/components/responses/Problem414'
        '415':
          $ref: '#/components/responses/Problem415'
        '422':
          $ref: '#/components/responses/Problem422'
        '429':
          $ref: '#/components/responses/Problem429'
        '431':
          $ref: '#/components/responses/Problem431'
        '503':
          $ref: '#/components/responses/Problem503'
      deprecated: false
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PredictRequest'
            example:
              data:
              - - 1
                - 1
              - - 9
                - 9
          multipart/form-data:
            schema:
              type: object
              properties:
                file:
                  type: string
                  format: binary
                options:
                  type: string
                  description: A JSON object.
              required:
              - file
          application/x-npy:
            schema:
              type: string
              format: binary
          text/csv:
            schema:
              type: string
              format: binary
          text/tab-separated-values:
            schema:
              type: string
              format: binary
          application/x-ndjson:
            schema:
              type: string
              format: binary
          application/vnd.apache.parquet:
            schema:
              type: string
              format: binary
          application/vnd.apache.arrow.stream:
            schema:
              type: string
              format: binary
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
            schema:
              type: string
              format: binary
      security:
      - key: []
      - {}
  /v1/models/{name}/anomalies:
    post:
      tags:
      - models
      summary: Which new rows are anomalies.
      operationId: score_by_name
      parameters:
      - name: name
        in: path
        required: true
        schema:
          title: Name
          pattern: ^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$
          type: string
      - name: columns
        in: query
        description: Names a matrix's columns; selects a table's.
        explode: false
        schema:
          items:
            maxLength: 1000
            type: string
          minItems: 1
          type: array
      - name: delimiter
        in: query
        description: The character between the cells of a text file, or `tab` or `space`.
        explode: false
        schema:
          type: string
      - name: decimal
        in: query
        description: The decimal mark of numbers that are written as text.
        explode: false
        schema:
          enum:
          - .
          - ','
          type: string
      - name: header
        in: query
        description: Whether the file has column names, or the line they are on (from 1).
        explode: false
        schema:
          anyOf:
          - type: boolean
          - minimum: 1
            type: integer
      - name: encoding
        in: query
        description: A text file's character set if not Unicode, such as `windows-1252`.
        explode: false
        schema:
          maxLength: 1000
          type: string
      - name: sheet
        in: query
        description: A workbook's sheet, by name or by position (from 1).
        explode: false
        schema:
          anyOf:
          - maxLength: 1000
            type: string
          - minimum: 1
            type: integer
      - name: contamination
        in: query
        description: Flag rows that score above all but this share of the training rows.
        explode: false
        schema:
          maximum: 0.5
          minimum: 0
          type: number
      - name: max_distance
        in: query
        description: Flag rows further than this from their centroid instead.
        explode: false
        schema:
          minimum: 0
          type: number
      - name: explain
        in: query
        description: Name this many contributing columns a row.
        explode: false
        schema:
          maximum: 100
          minimum: 0
          title: Explain
          type: integer
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Anomalies'
            text/csv:
              schema:
                type: string
                format: binary
            application/x-npy:
              schema:
                type: string
                format: binary
        '400':
          $ref: '#/components/responses/Problem400'
        '401':
          $ref: '#/components/responses/Problem401'
        '403':
          $ref: '#/components/responses/Problem403'
        '404':
          $ref: '#/components/responses/Problem404'
        '408':
          $ref: '#/components/responses/Problem408'
        '413':
          $ref: '#/components/responses/Problem413'
        '414':
          $ref: '#/components/responses/Problem414'
        '415':
          $ref: '#/components/responses/Problem415'
        '422':
          $ref: '#/components/responses/Problem422'
        '429':
          $ref: '#/components/responses/Problem429'
        '431':
          $ref: '#/components/responses/Problem431'
        '503':
          $ref: '#/components/responses/Problem503'
      deprecated: false
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AnomalyRequest'
            example:
              data:
              - - 1
                - 1
              - - 40
                - 40
          multipart/form-data:
            schema:
              type: object
              properties:
                file:
                  type: string
                  format: binary
                options:
                  type: string
                  description: A JSON object.
              required:
              - file
          application/x-npy:
            schema:
              type: string
              format: binary
          text/csv:
            schema:
              type: string
              format: binary
          text/tab-separated-values:
            schema:
              type: string
              format: binary
          application/x-ndjson:
            schema:
              type: string
              format: binary
          application/vnd.apache.parquet:
            schema:
              type: string
              format: binary
          application/vnd.apache.arrow.stream:
            schema:
              type: string
              format: binary
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
            schema:
              type: string
              format: binary
      security:
      - key: []
      - {}
  /healthz:
    get:
      tags:
      - operations
      summary: The process is alive. Redis is not asked.
      operationId: check_health
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
        '400':
          $ref: '#/components/responses/Problem400'
        '403':
          $ref: '#/components/responses/Problem403'
        '414':
          $ref: '#/components/responses/Problem414'
        '431':
          $ref: '#/components/responses/Problem431'
      deprecated: false
  /readyz:
    get:
      tags:
      - operations
      summary: Redis answers, and a warmed-up worker is there.
      operationId: check_readiness
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Readiness'
        '400':
          $ref: '#/components/responses/Problem400'
        '403':
          $ref: '#/components/responses/Problem403'
        '414':
          $ref: '#/components/responses/Problem414'
        '431':
          $ref: '#/components/responses/Problem431'
        '503':
          $ref: '#/components/responses/Problem503'
      deprecated: false
  /metrics:
    get:
      tags:
      - operations
      summary: Prometheus metrics of the whole installation, the same from every process.
      operationId: get_metrics
      responses:
        '200':
          description: OK
          content:
            text/plain:
              schema:
                type: string
        '400':
          $ref: '#/components/responses/Problem400'
        '403':
          $ref: '#/components/responses/Problem403'
        '414':
          $ref: '#/components/responses/Problem414'
        '431':
          $ref: '#/components/responses/Problem431'
        '503':
          $ref: '#/components/responses/Problem503'
      deprecated: false
components:
  schemas:
    Job:
      title: Job
      required:
      - id
      - status
      - created_at
      - started_at
      - finished_at
      - expires_at
      - attempts
      - progress
      - options
      - input
      - k
      - error
      - result
      - warnings
      type: object
      properties:
        id:
          title: Id
          type: string
        status:
          title: Status
          enum:
          - queued
          - running
          - succeeded
          - failed
          - cancelled
          type: string
        created_at:
          title: Created At
          type: string
          format: date-time
        started_at:
          title: Started At
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
        finished_at:
          title: Finished At
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
        expires_at:
          title: Expires At
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
        attempts:
          title: Attempts
          type: integer
        progress:
          $ref: '#/components/schemas/Progress'
        options:
          title: Options
          type: object
          additionalProperties: true
        input:
          $ref: '#/components/schemas/InputSummary'
        k:
          title: K
          anyOf:
          - type: integer
          - type: 'null'
          description: The number of clusters found, once the job has succeeded.
        error:
          anyOf:
          - $ref: '#/components/schemas/Notice'
          - type: 'null'
        result:
          anyOf:
          - $ref: '#/components/schemas/Result'
          - type: 'null'
        warnings:
          title: Warnings
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    ClusterProfile:
      title: ClusterProfile
      required:
      - size
      - radius
      - mean
      - spread
      - distinguishing
      type: object
      properties:
        size:
          title: Size
          type: integer
        radius:
          title: Radius
          type: number
        mean:
          title: Mean
          type: array
          items:
            type: number
        spread:
          title: Spread
          type: array
          items:
            type: number
        distinguishing:
          title: Distinguishing
          type: array
          items:
            $ref: '#/components/schemas/Distinction'
      description: '`radius` is the root mean square distance to the centroid, in the units of the distances.


        `mean` and `spread` (standard deviation) are per column, in the input''s units, without gaps.'
    Distinction:
      title: Distinction
      required:
      - column
      - mean
      - overall_mean
      - effect
      type: object
      properties:
        column:
          title: Column
          type: string
        mean:
          title: Mean
          type: number
        overall_mean:
          title: Overall Mean
          type: number
        effect:
          title: Effect
          type: number
      description: A column that sets a cluster apart. `effect` is (mean - overall_mean) / overall spread.
    IgnoredColumn:
      title: IgnoredColumn
      required:
      - name
      - reason
      type: object
      properties:
        name:
          title: Name
          type: string
        reason:
          title: Reason
          type: string
      additionalProperties: false
    InputSummary:
      title: InputSummary
      required:
      - rows
      - columns
      type: object
      properties:
        name:
          title: Name
          anyOf:
          - type: string
          - type: 'null'
          description: The name of an uploaded file.
        rows:
          title: Rows
          type: integer
        columns:
          title: Columns
          type: array
          items:
            type: string
          description: The features, in the order of a centroid's values.
        ignored_columns:
          title: Ignored Columns
          type: array
          items:
            $ref: '#/components/schemas/IgnoredColumn'
          default: []
        categorical:
          title: Categorical
          type: object
          additionalProperties:
            type: array
            items:
              type: string
          description: One-hot columns' categories.
          default: {}
        missing_cells:
          title: Missing Cells
          type: object
          additionalProperties:
            type: integer
          description: Gaps in each column that has any.
          default: {}
        id_column:
          title: Id Column
          anyOf:
          - type: string
          - type: 'null'
        weight_column:
          title: Weight Column
          anyOf:
          - type: string
          - type: 'null'
        skipped_lines:
          title: Skipped Lines
          type: array
          items:
            type: integer
          description: The first 100 lines that are neither the header nor a row, from 1.
          default: []
        skipped_line_count:
          title: Skipped Line Count
          type: integer
          default: 0
      additionalProperties: false
      description: What was read from the request.
    Notice:
      title: Notice
      required:
      - code
      - detail
      type: object
      properties:
        code:
          title: Code
          type: string
        detail:
          title: Detail
          type: string
      description: A warning, or the reason that a job failed.
    Overall:
      title: Overall
      required:
      - mean
      - spread
      type: object
      properties:
        mean:
          title: Mean
          type: array
          items:
            type: number
        spread:
          title: Spread
          type: array
          items:
            type: number
      description: Each column over all rows, to compare the profiles with.
    Progress:
      title: Progress
      required:
      - fraction
      - stage
      type: object
      properties:
        fraction:
          title: Fraction
          type: number
        stage:
          title: Stage
          type: string
    Result:
      title: Result
      required:
      - k
      - centroids
      - sizes
      - sse
      - cluster_sse
      - total_ss
      - between_ss
      - restarts
      - iterations
      - converged
      - threshold
      - anomaly_count
      - profiles
      - overall
      - sweep
      type: object
      properties:
        k:
          title: K
          type: integer
        centroids:
          title: Centroids
          type: array
          items:
            type: array
            items:
              type: number
          description: In the input's units, largest cluster first.
        sizes:
          title: Sizes
          type: array
          items:
            type: integer
        sse:
          title: Sse
          type: number
        cluster_sse:
          title: Cluster Sse
          type: array
          items:
            type: number
        total_ss:
          title: Total Ss
          type: number
        between_ss:
          title: Between Ss
          type: number
        restarts:
          title: Restarts
          type: integer
        iterations:
          title: Iterations
          type: integer
        converged:
          title: Converged
          type: boolean
        threshold:
          title: Threshold
          type: number
          description: A row that scores above this is an anomaly.
        anomaly_count:
          title: Anomaly Count
          type: integer
          description: Training rows above the threshold.
        profiles:
          title: Profiles
          type: array
          items:
            $ref: '#/components/schemas/ClusterProfile'
        overall:
          $ref: '#/components/schemas/Overall'
        sweep:
          anyOf:
          - $ref: '#/components/schemas/SweepResult'
          - type: 'null'
          description: Null when k was given.
    SweepResult:
      title: SweepResult
      required:
      - k
      - sse
      - calinski_harabasz
      - silhouette
      - davies_bouldin
      - recommended_k
      - runners_up
      - reason
      type: object
      properties:
        k:
          title: K
          type: array
          items:
            type: integer
        sse:
          title: Sse
          type: array
          items:
            type: number
        calinski_harabasz:
          title: Calinski Harabasz
          type: array
          items:
            anyOf:
            - type: number
            - type: 'null'
        silhouette:
          title: Silhouette
          type: array
          items:
            anyOf:
            - type: number
            - type: 'null'
        davies_bouldin:
          title: Davies Bouldin
          type: array
          items:
            anyOf:
            - type: number
            - type: 'null'
        recommended_k:
          title: Recommended K
          type: integer
        runners_up:
          title: Runners Up
          type: array
          items:
            type: integer
        reason:
          title: Reason
          type: string
      description: The lists run in parallel. A measure that is undefined at some k is null there.
    JobPage:
      title: JobPage
      required:
      - jobs
      - next_cursor
      type: object
      properties:
        jobs:
          title: Jobs
          type: array
          items:
            $ref: '#/components/schemas/JobSummary'
        next_cursor:
          title: Next Cursor
          anyOf:
          - type: string
          - type: 'null'
          description: Send as `cursor` for the next page.
    JobSummary:
      title: JobSummary
      required:
      - id
      - status
      - created_at
      - started_at
      - finished_at
      - expires_at
      - attempts
      - progress
      - options
      - input
      - k
      - error
      type: object
      properties:
        id:
          title: Id
          type: string
        status:
          title: Status
          enum:
          - queued
          - running
          - succeeded
          - failed
          - cancelled
          type: string
        created_at:
          title: Created At
          type: string
          format: date-time
        started_at:
          title: Started At
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
        finished_at:
          title: Finished At
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
        expires_at:
          title: Expires At
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
        attempts:
          title: Attempts
          type: integer
        progress:
          $ref: '#/components/schemas/Progress'
        options:
          title: Options
          type: object
          additionalProperties: true
        input:
          $ref: '#/components/schemas/InputSummary'
        k:
          title: K
          anyOf:
          - type: integer
          - type: 'null'
          description: The number of clusters found, once the job has succeeded.
        error:
          anyOf:
          - $ref: '#/components/schemas/Notice'
          - type: 'null'
    Labels:
      title: Labels
      required:
      - labels
      - offset
      - total
      type: object
      properties:
        labels:
          title: Labels
          type: array
          items:
            type: integer
        offset:
          title: Offset
          type: integer
        total:
          title: Total
          type: integer
    Prediction:
      title: Prediction
      required:
      - labels
      - distances
      type: object
      properties:
        labels:
          title: Labels
          type: array
          items:
            type: integer
        distances:
          title: Distances
          type: array
          items:
            type: number
        skipped_lines:
          title: Skipped Lines
          type: array
          items:
            type: integer
          description: Lines of the file that held no row.
          default: []
    Anomalies:
      title: Anomalies
      required:
      - labels
      - distances
      - scores
      - is_anomaly
      - threshold
      type: object
      properties:
        labels:
          title: Labels
          type: array
          items:
            type: integer
        distances:
          title: Distances
          type: array
          items:
            type: number
        skipped_lines:
          title: Skipped Lines
          type: array
          items:
            type: integer
          description: Lines of the file that held no row.
          default: []
        scores:
          title: Scores
          type: array
          items:
            type: number
        is_anomaly:
          title: Is Anomaly
          type: array
          items:
            type: boolean
        threshold:
          title: Threshold
          type: number
        contributions:
          title: Contributions
          type: array
          items:
            type: array
            items:
              $ref: '#/components/schemas/Contribution'
          description: Given with `explain`.
          default: []
    Contribution:
      title: Contribution
      required:
      - column
      - share
      type: object
      properties:
        column:
          title: Column
          type: string
        share:
          title: Share
          type: number
    TrainingAnomalies:
      title: TrainingAnomalies
      required:
      - rows
      - labels
      - distances
      - scores
      - is_anomaly
      - threshold
      type: object
      properties:
        rows:
          title: Rows
          type: array
          items:
            type: integer
          description: Counted from 0, worst first.
        ids:
          title: Ids
          type: array
          items:
            anyOf:
            - type: string
            - type: 'null'
          description: Given if the table had an id column.
          default: []
        labels:
          title: Labels
          type: array
          items:
            type: integer
        distances:
          title: Distances
          type: array
          items:
            type: number
        scores:
          title: Scores
          type: array
          items:
            type: number
        is_anomaly:
          title: Is Anomaly
          type: array
          items:
            type: boolean
        threshold:
          title: Threshold
          type: number
    NamedModel:
      title: NamedModel
      required:
      - name
      - job_id
      - created_at
      - k
      - options
      - input
      - result
      - warnings
      type: object
      properties:
        name:
          title: Name
          type: string
        job_id:
          title: Job Id
          type: string
          description: The job that it came from, which may be gone.
        created_at:
          title: Created At
          type: string
          description: When it was last put under this name.
          format: date-time
        k:
          title: K
          type: integer
        options:
          title: Options
          type: object
          additionalProperties: true
        input:
          $ref: '#/components/schemas/InputSummary'
        result:
          $ref: '#/components/schemas/Result'
        warnings:
          title: Warnings
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    ModelPage:
      title: ModelPage
      required:
      - models
      - next_cursor
      type: object
      properties:
        models:
          title: Models
          type: array
          items:
            $ref: '#/components/schemas/ModelSummary'
        next_cursor:
          title: Next Cursor
          anyOf:
          - type: string
          - type: 'null'
          description: Send as `cursor` for the next page.
    ModelSummary:
      title: ModelSummary
      required:
      - name
      - job_id
      - created_at
      - k
      type: object
      properties:
        name:
          title: Name
          type: string
        job_id:
          title: Job Id
          type: string
          description: The job that it came from, which may be gone.
        created_at:
          title: Created At
          type: string
          description: When it was last put under this name.
          format: date-time
        k:
          title: K
          type: integer
    Health:
      title: Health
      required:
      - status
      type: object
      properties:
        status:
          title: Status
          type: string
    Readiness:
      title: Readiness
      required:
      - status
      - workers
      type: object
      properties:
        status:
          title: Status
          type: string
        workers:
          title: Workers
          type: integer
    ProblemDocument:
      title: ProblemDocument
      required:
      - type
      - title
      - status
      - detail
      type: object
      properties:
        type:
          title: Type
          type: string
        title:
          title: Title
          type: string
        status:
          title: Status
          type: integer
        detail:
          title: Detail
          type: string
        errors:
          title: Errors
          type: array
          items:
            $ref: '#/components/schemas/Fault'
          default: []
    Fault:
      title: Fault
      required:
      - pointer
      - detail
      type: object
      properties:
        pointer:
          title: Pointer
          type: string
          description: The option, or the row and column, as a JSON pointer.
        detail:
          title: Detail
          type: string
    JobRequest:
      type: object
      properties:
        data:
          description: Rows as lists of numbers (a matrix) or as objects (a table), or one column.
          type: array
          minItems: 1
          items:
            anyOf:
            - type: array
              items:
                type:
                - number
                - 'null'
              minItems: 1
            - type: object
            - type:
              - number
              - 'null'
        columns:
          anyOf:
          - items:
              maxLength: 1000
              type: string
            minItems: 1
            type: array
          - type: 'null'
          default: null
          description: Names a matrix's columns; selects a table's.
          title: Columns
        delimiter:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: The character between the cells of a text file, or `tab` or `space`.
          title: Delimiter
        decimal:
          anyOf:
          - enum:
            - .
            - ','
            type: string
          - type: 'null'
          default: null
          description: The decimal mark of numbers that are written as text.
          title: Decimal
        header:
          anyOf:
          - type: boolean
          - minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: Whether the file has column names, or the line they are on (from 1).
          title: Header
        encoding:
          anyOf:
          - maxLength: 1000
            type: string
          - type: 'null'
          default: null
          description: A text file's character set if not Unicode, such as `windows-1252`.
          title: Encoding
        sheet:
          anyOf:
          - maxLength: 1000
            type: string
          - minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: A workbook's sheet, by name or by position (from 1).
          title: Sheet
        categorical:
          anyOf:
          - items:
              maxLength: 1000
              type: string
            type: array
          - type: 'null'
          default: null
          description: Table columns to one-hot encode.
          title: Categorical
        weights:
          anyOf:
          - items:
              type: number
            type: array
          - type: 'null'
          default: null
          description: One weight for each row.
          title: Weights
        weight_column:
          anyOf:
          - maxLength: 1000
            type: string
          - type: 'null'
          default: null
          description: The column that holds row weights.
          title: Weight Column
        id_column:
          anyOf:
          - maxLength: 1000
            type: string
          - type: 'null'
          default: null
          description: The table column to put beside the labels. Found if not given.
          title: Id Column
        missing:
          anyOf:
          - enum:
            - error
            - mean
            type: string
          - type: 'null'
          default: null
          description: 'What a gap gets. Default: `mean` for a table, `error` for a matrix.'
          title: Missing
        k:
          anyOf:
          - maximum: 2147483647
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: Number of clusters. Without it, the job sweeps.
          title: K
        k_min:
          anyOf:
          - maximum: 2147483647
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: First k of the sweep. Default 1.
          title: K Min
        k_max:
          anyOf:
          - maximum: 2147483647
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: 'Last k of the sweep. Default: from the data.'
          title: K Max
        restarts:
          anyOf:
          - maximum: 2147483647
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: 'Seeded starts. Default: from the data.'
          title: Restarts
        seed:
          default: 0
          description: The same seed gives the same answer.
          maximum: 9007199254740992
          minimum: 0
          title: Seed
          type: integer
        init:
          anyOf:
          - items:
              items:
                type: number
              type: array
            type: array
          - items:
              type: number
            type: array
          - type: 'null'
          default: null
          description: Starting centroids for one plain Lloyd run.
          title: Init
        max_iter:
          default: 300
          description: Most Lloyd iterations in a run.
          maximum: 2147483647
          minimum: 1
          title: Max Iter
          type: integer
        tol:
          default: 0.0001
          description: Relative; 0 runs until no label changes.
          minimum: 0
          title: Tol
          type: number
        metric:
          default: euclidean
          description: '`cosine` clusters directions.'
          enum:
          - euclidean
          - cosine
          title: Metric
          type: string
        scale:
          default: none
          description: '`standard` gives every column the same weight, whatever its units.'
          enum:
          - none
          - standard
          title: Scale
          type: string
        contamination:
          default: 0.01
          description: Share of rows above the anomaly threshold.
          maximum: 0.5
          minimum: 0
          title: Contamination
          type: number
        timeout:
          anyOf:
          - exclusiveMinimum: 0
            type: number
          - type: 'null'
          default: null
          description: Seconds that the job may run.
          title: Timeout
        ttl:
          anyOf:
          - exclusiveMinimum: 0
            type: number
          - type: 'null'
          default: null
          description: Seconds that its results are kept.
          title: Ttl
      required:
      - data
      additionalProperties: false
    PredictRequest:
      type: object
      properties:
        data:
          description: Rows as lists of numbers (a matrix) or as objects (a table), or one column.
          type: array
          minItems: 1
          items:
            anyOf:
            - type: array
              items:
                type:
                - number
                - 'null'
              minItems: 1
            - type: object
            - type:
              - number
              - 'null'
        columns:
          anyOf:
          - items:
              maxLength: 1000
              type: string
            minItems: 1
            type: array
          - type: 'null'
          default: null
          description: Names a matrix's columns; selects a table's.
          title: Columns
        delimiter:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: The character between the cells of a text file, or `tab` or `space`.
          title: Delimiter
        decimal:
          anyOf:
          - enum:
            - .
            - ','
            type: string
          - type: 'null'
          default: null
          description: The decimal mark of numbers that are written as text.
          title: Decimal
        header:
          anyOf:
          - type: boolean
          - minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: Whether the file has column names, or the line they are on (from 1).
          title: Header
        encoding:
          anyOf:
          - maxLength: 1000
            type: string
          - type: 'null'
          default: null
          description: A text file's character set if not Unicode, such as `windows-1252`.
          title: Encoding
        sheet:
          anyOf:
          - maxLength: 1000
            type: string
          - minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: A workbook's sheet, by name or by position (from 1).
          title: Sheet
      required:
      - data
      additionalProperties: false
    AnomalyRequest:
      type: object
      properties:
        data:
          description: Rows as lists of numbers (a matrix) or as objects (a table), or one column.
          type: array
          minItems: 1
          items:
            anyOf:
            - type: array
              items:
                type:
                - number
                - 'null'
              minItems: 1
            - type: object
            - type:
              - number
              - 'null'
        columns:
          anyOf:
          - items:
              maxLength: 1000
              type: string
            minItems: 1
            type: array
          - type: 'null'
          default: null
          description: Names a matrix's columns; selects a table's.
          title: Columns
        delimiter:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: The character between the cells of a text file, or `tab` or `space`.
          title: Delimiter
        decimal:
          anyOf:
          - enum:
            - .
            - ','
            type: string
          - type: 'null'
          default: null
          description: The decimal mark of numbers that are written as text.
          title: Decimal
        header:
          anyOf:
          - type: boolean
          - minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: Whether the file has column names, or the line they are on (from 1).
          title: Header
        encoding:
          anyOf:
          - maxLength: 1000
            type: string
          - type: 'null'
          default: null
          description: A text file's character set if not Unicode, such as `windows-1252`.
          title: Encoding
        sheet:
          anyOf:
          - maxLength: 1000
            type: string
          - minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: A workbook's sheet, by name or by position (from 1).
          title: Sheet
        contamination:
          anyOf:
          - maximum: 0.5
            minimum: 0
            type: number
          - type: 'null'
          default: null
          description: Flag rows that score above all but this share of the training rows.
          title: Contamination
        max_distance:
          anyOf:
          - minimum: 0
            type: number
          - type: 'null'
          default: null
          description: Flag rows further than this from their centroid instead.
          title: Max Distance
        explain:
          default: 0
          description: Name this many contributing columns a row.
          maximum: 100
          minimum: 0
          title: Explain
          type: integer
      required:
      - data
      additionalProperties: false
  securitySchemes:
    key:
      type: http
      scheme: bearer
  responses:
    Problem400:
      description: The request is not valid HTTP, or its body was cut off.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/ProblemDocument'
    Problem401:
      description: The API key is missing or wrong.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/ProblemDocument'
    Problem403:
      description: A foreign Host or a cross-site post, on a server with no keys.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/ProblemDocument'
    Problem404:
      description: No such job or model.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/ProblemDocument'
    Problem408:
      description: The upload stalled.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/ProblemDocument'
    Problem409:
      description: The job has no result.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/ProblemDocument'
    Problem413:
      description: The input is over a limit, which `detail` names.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/ProblemDocument'
    Problem414:
      description: The URL is too long.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/ProblemDocument'
    Problem415:
      description: A content type that the service does not read.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/ProblemDocument'
    Problem422:
      description: Bad options or data. `errors` names the option, or the row and column.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/ProblemDocument'
    Problem429:
      description: The server is at a limit. Try again after `Retry-After` seconds.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/ProblemDocument'
      headers:
        Retry-After:
          required: true
          schema:
            type: integer
    Problem431:
      description: The headers are too long.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/ProblemDocument'
    Problem503:
      description: Redis is away, or no worker is ready. Try again after `Retry-After` seconds.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/ProblemDocument'
      headers:
        Retry-After:
          required: true
          schema:
            type: integer
tags:
- name: jobs
- name: results
- name: pictures
- name: models
- name: operations
