# One dbt project on three warehouses, with one verdict and one comment. Make "warehouses-gate" the required check.
name: Warehouses

on:
  pull_request:
  merge_group:
  push:
    branches: [main]

permissions:
  contents: read
  pull-requests: write
  actions: read

jobs:
  warehouse:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        include:
          - { shard: 1/3, target: postgres }
          - { shard: 2/3, target: snowflake }
          - { shard: 3/3, target: bigquery }
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: '3.15'
      - run: pip install -r requirements.txt
      - id: dbt
        run: dbt build --target ${{ matrix.target }}
        continue-on-error: true
      - uses: org/dq-gate@v1
        if: ${{ !cancelled() }}
        with:
          name: warehouses
          shard: ${{ matrix.shard }}
          results: 'target/run_results.json: ${{ steps.dbt.outcome }}'
          fail-on: never # the gate job decides

  gate:
    name: warehouses-gate
    needs: warehouse
    # A skipped job counts as passed, so this one is never skipped.
    if: always()
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          pattern: dq-gate-warehouses-shard-*
          path: reports
      - uses: org/dq-gate@v1
        if: always()
        with:
          name: warehouses
          results: 'reports: ${{ needs.warehouse.result }}'
