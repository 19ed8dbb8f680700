apiVersion: v3.1.0
kind: DataContract
id: shop
version: 1.0.0
status: active
servers:
  - server: seeds
    type: local
    path: ./dbt/seeds/raw_{model}.csv
    format: csv
schema:
  - name: orders
    properties:
      - name: order_id
        logicalType: integer
        unique: true
      - name: amount_cents
        logicalType: integer
        quality:
          - id: no_negative_amount
            type: sql
            query: SELECT min(amount_cents) FROM orders
            mustBeGreaterOrEqualTo: 0
  - name: customers
    properties:
      - name: email
        logicalType: string
        quality:
          - id: email_filled
            metric: nullValues
            mustBe: 0
            severity: warning
