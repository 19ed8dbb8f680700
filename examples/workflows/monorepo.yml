# Two dbt projects and one required check, "monorepo-gate". The paths are filtered in a job: a workflow
# that "on.paths" skips leaves its check pending.
name: Monorepo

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
  changes:
    runs-on: ubuntu-latest
    outputs:
      finance: ${{ steps.diff.outputs.finance }}
      marketing: ${{ steps.diff.outputs.marketing }}
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 2
          persist-credentials: false
      # A pull request is checked out as a merge commit, whose first parent is the base branch.
      - id: diff
        run: |
          for project in finance marketing; do
            if [ "$GITHUB_EVENT_NAME" = pull_request ] &&
              git diff --quiet HEAD^ HEAD -- "$project" 'dq-gate*.y*ml' requirements.txt .github; then
              echo "$project=false"
            else
              echo "$project=true"
            fi
          done >>"$GITHUB_OUTPUT"

  finance:
    needs: changes
    if: needs.changes.outputs.finance == 'true'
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
        working-directory: finance
        continue-on-error: true
      - uses: org/dq-gate@v1
        with:
          name: finance
          results: 'finance/target/run_results.json: ${{ steps.dbt.outcome }}'
          comment: never
          fail-on: never

  marketing:
    needs: changes
    if: needs.changes.outputs.marketing == 'true'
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
        working-directory: marketing
        continue-on-error: true
      - uses: org/dq-gate@v1
        with:
          name: marketing
          results: 'marketing/target/run_results.json: ${{ steps.dbt.outcome }}'
          comment: never
          fail-on: never

  gate:
    name: monorepo-gate
    needs: [changes, finance, marketing]
    # A skipped job counts as passed, so this one is never skipped.
    if: always()
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        if: needs.finance.result != 'skipped'
        continue-on-error: true
        with:
          name: dq-gate-finance
          path: reports/finance
      - uses: actions/download-artifact@v8
        if: needs.marketing.result != 'skipped'
        continue-on-error: true
        with:
          name: dq-gate-marketing
          path: reports/marketing
      # A project is optional only if "changes" output false for it. If that job fails, the projects are skipped too.
      - uses: org/dq-gate@v1
        if: always()
        with:
          name: data
          partial: ${{ contains(toJSON(needs.changes.outputs), 'false') }}
          results: |
            reports/finance: ${{ needs.finance.result }} ${{ needs.changes.outputs.finance == 'false' && 'optional' || '' }}
            reports/marketing: ${{ needs.marketing.result }} ${{ needs.changes.outputs.marketing == 'false' && 'optional' || '' }}
