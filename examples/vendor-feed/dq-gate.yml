# The sample files are as old as the checkout. In production, remove this line, so that a late delivery blocks.
max_age: 'off'

datasets:
  allocations:
    require_pass_rate: 0.90
    row_count: { min: 10, change_threshold: 0.5 }

files:
  - path: landing/allocations.csv
    publish: silver/allocations.csv
    quarantine: quarantine/allocations.csv
    tests:
      - { type: not_null, name: required_fields, columns: [api_number, produced_on, partner, share_pct] }
      - { type: unique, columns: [api_number, produced_on, partner] }
      - { type: regex, column: api_number, pattern: '^\d{14}$', on_fail: quarantine }
      - { type: range, column: produced_on, min: 2020-01-01, max: today, on_fail: quarantine }
      - { type: range, column: oil_bbl, min: 0, max: 50000, on_fail: fail }
      - { type: accepted_values, column: status, values: [estimate, final], severity: warn }
      - type: sql
        name: shares sum to 100%
        on_fail: fail
        query: >
          SELECT rowid FROM allocations WHERE (api_number, produced_on) IN (
            SELECT api_number, produced_on FROM allocations
            GROUP BY 1, 2 HAVING abs(sum(share_pct) - 100) > 0.01
          )
