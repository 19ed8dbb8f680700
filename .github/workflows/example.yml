name: Example shop

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read
  pull-requests: write

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - id: gate
        uses: ./
        continue-on-error: true
        with:
          name: example-shop
          results: examples/shop/results
          max-age: 'off'
      - name: Verify that each engine reported a blocker
        env:
          OUTCOME: ${{ steps.gate.outcome }}
          VERDICT: ${{ steps.gate.outputs.verdict }}
          REPORT: ${{ steps.gate.outputs.report-json }}
        run: |
          test "$OUTCOME $VERDICT" = 'failure no-go'
          engines=$(node -p '[...new Set(require(process.env.REPORT).blockers.map((check) => check.engine))].sort().join()')
          test "$engines" = 'dbt,gx,soda'
