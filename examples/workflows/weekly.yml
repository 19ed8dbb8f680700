# Fails while anything on the default branch is tolerated: warnings and ratcheted failures block here.
name: Weekly strict run

on:
  schedule:
    - cron: '43 5 * * 1'
  workflow_dispatch:

permissions:
  contents: read
  actions: read

jobs:
  gate:
    name: weekly-gate
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: '3.15'
      - run: pip install -r requirements.txt
      - id: dbt
        run: dbt test --target prod
        continue-on-error: true
      - uses: org/dq-gate@v1
        if: ${{ !cancelled() }}
        with:
          name: nothing-red # a separate name keeps it out of the nightly history and alerts
          fail-on: any
          results: 'target/run_results.json: ${{ steps.dbt.outcome }}'
          slack-webhook: ${{ secrets.SLACK_WEBHOOK }}
