# The required check. On a fork's pull request it has a read-only token and no secrets, so fork-comment.yml comments.
name: Data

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
  gate:
    name: fork-gate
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
        run: dbt build
        continue-on-error: true
      - uses: org/dq-gate@v1
        if: ${{ !cancelled() }}
        with:
          name: data
          results: 'target/run_results.json: ${{ steps.dbt.outcome }}'
          comment: ${{ github.event.pull_request.head.repo.full_name == github.repository && 'always' || 'never' }}
