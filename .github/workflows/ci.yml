name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version-file: .node-version
          cache: npm
      - uses: mamba-org/setup-micromamba@v3
      - name: Allow the network namespace that the act tests run in
        run: sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run

  action:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 10
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - id: results
        uses: ./
        continue-on-error: true
        with:
          results: examples/shop/results
          max-age: 'off'
          github-token: ''
      - name: Write a data file and its policy
        run: |
          printf 'id,amount\r\n1,5\r\n2,6\r\n' >orders.csv
          echo 'files: [{ path: orders.csv, publish: site/orders.csv, tests: [{ type: unique, column: id }] }]' >files.yml
      - uses: ./
        with:
          config: files.yml
          state: state/history.json
          publish: true
          artifact: none
          github-token: ''
      - name: Verify the verdict, the published file and the history
        env:
          OUTCOME: ${{ steps.results.outcome }}
          REPORT: ${{ steps.results.outputs.report-json }}
        run: |
          test "$OUTCOME" = failure
          engines=$(node -p '[...new Set(require(process.env.REPORT).blockers.map((check) => check.engine))].sort().join()')
          test "$engines" = 'dbt,gx,soda'
          if [ "$GITHUB_EVENT_NAME" = pull_request ]; then
            test ! -e site
          else
            cmp orders.csv site/orders.csv
            test -s state/history.json
          fi
