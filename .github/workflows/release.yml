name: Release

# Publishing release v1.2.3 moves the tag v1 to it. A pre-release moves nothing.
on:
  release:
    types: [released]

permissions:
  contents: read

concurrency:
  group: release
  queue: max

jobs:
  ci:
    uses: ./.github/workflows/ci.yml

  move-major-tag:
    needs: ci
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      # GitHub refuses the workflow's own token if the workflow files differ between the commits, and "workflows" is
      # not a permission that it can be granted. RELEASE_TOKEN has write access to Contents and Workflows.
      - name: Move the major tag
        env:
          GH_TOKEN: ${{ secrets.RELEASE_TOKEN }}
          TAG: ${{ github.event.release.tag_name }}
        run: |
          if [ -z "$GH_TOKEN" ]; then
            echo "::error::The secret RELEASE_TOKEN is not set. See Releasing in CONTRIBUTING.md."
            exit 1
          fi
          version=$(node -p 'require("./package.json").version')
          if [ "$TAG" != "v$version" ]; then
            echo "::error::The release is tagged $TAG, but package.json says $version."
            exit 1
          fi
          gh auth setup-git
          git push --force origin "HEAD:refs/tags/${TAG%%.*}"
