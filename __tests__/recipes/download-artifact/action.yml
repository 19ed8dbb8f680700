name: Stub of actions/download-artifact
description: Selects and extracts a run's artifacts with the directory layout of version 8
inputs:
  name: { description: Artifact name }
  pattern: { description: Glob of artifact names }
  path: { description: Output directory }
  run-id: { description: Id of another workflow run }
  github-token: { description: Required with run-id }
runs:
  using: node24
  main: index.mjs
