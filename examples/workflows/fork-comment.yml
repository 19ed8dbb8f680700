# Comments on a fork's pull request after fork-gate.yml has run. It takes effect once it is on the default branch.
# This run can write, so it must never check out or run code from the fork.
name: Data comment

on:
  workflow_run:
    workflows: [Data]
    types: [completed]

permissions:
  contents: read
  pull-requests: write
  actions: read

jobs:
  comment:
    if: >-
      github.event.workflow_run.event == 'pull_request' &&
      github.event.workflow_run.head_repository.full_name != github.repository &&
      github.event.workflow_run.conclusion != 'action_required'
    runs-on: ubuntu-latest
    steps:
      # Only the default branch's policy and ratchet file.
      - uses: actions/checkout@v7
        with:
          sparse-checkout: /dq-gate*.y*ml
          sparse-checkout-cone-mode: false
          persist-credentials: false
      # A separate directory, so that the artifact cannot overwrite the policy.
      - uses: actions/download-artifact@v8
        continue-on-error: true
        with:
          name: dq-gate-data
          path: fork
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - uses: org/dq-gate@v1
        continue-on-error: true # the pull request's own check is the one that fails
        with:
          name: data
          results: |
            fork/report.json: ${{ contains(fromJSON('["success", "failure"]'), github.event.workflow_run.conclusion) && github.event.workflow_run.conclusion || 'cancelled' }}
