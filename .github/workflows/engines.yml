name: Newest engines

# CI runs the pinned engines. This shows when a new release writes something that the gate misreads.
on:
  schedule:
    - cron: '23 5 * * 1'
  workflow_dispatch:

permissions:
  contents: read

jobs:
  newest:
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
      - run: npm ci
      - run: npm run test:live -- --newest
