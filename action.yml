name: dq-gate
description: One go / no-go verdict over dbt, GX, Soda, Odibi, data contracts, Deequ, pandera, Frictionless, OpenLineage and JUnit
branding:
  icon: shield
  color: green

inputs:
  run:
    description: >-
      Shell commands that start the engines, one per line. The gate runs them in order, and reads the results after
      each one. They run in bash with pipefail, or in cmd.exe on Windows.
  results:
    description: >-
      Result files, directories or globs, one per line. A path may be followed by ": ", the outcome or exit code of the
      step that wrote it, and the keywords optional and allow-empty. A line that starts with ! excludes paths. Required
      unless the policy has "files".
  config:
    description: The policy file. Defaults to dq-gate.yml, if it exists.
  fail-on:
    description: 'What blocks: error (the default), warning, any, or never (a no-go does not fail the step).'
  max-age:
    description: Results block if their timestamp, or else their modification time, is older. Defaults to 24h; off disables it.
  allow-empty:
    description: Set to true if zero checks or zero rows are expected everywhere.
  partial:
    description: >-
      Set to true if only part of the project ran. Checks and datasets that the policy names may then be absent. Defaults
      to true for a dbt state selection.
  sampled:
    description: >-
      Set to true if the checks ran on a sample of the rows: row counts are neither compared nor stored, and failures
      are compared by rate. Defaults to true for dbt's --sample.
  skip-tags:
    description: Comma-separated tags. Tests in the policy's "files" that have one of them are skipped.
  shard:
    description: >-
      i/n, such as 1/3, in each job of a matrix. A shard only uploads its report. The job that merges the reports updates
      the history, comments and sends alerts.
  publish:
    description: >-
      true publishes the policy's files from any branch, and false from none. By default, only the default branch, a
      tag or a release publishes. A pull request never does.
  show-values:
    description: Set to true to show observed values and the engines' full error text. These contain your data.
  name:
    description: >-
      Identifies the comment, the artifacts, the history and the alerts. Gates with the same name share a history. The
      default differs for each workflow, job, matrix combination and step.
  state:
    description: The history file. By default, the history is stored in a workflow artifact.
  override-reason:
    description: The reason why blockers of the policy's overridable kinds (by default, drift) may pass in this run.
  override-scope:
    description: >-
      The datasets or data files that override-reason applies to: names or globs, separated by commas. Without it, the
      blockers must all concern one dataset or data file.
  comment:
    description: 'When to create the comment: always, on-failure or never. An existing comment is always updated.'
    default: always
  artifact:
    description: 'What to upload: report, all (adds the raw result files, which contain your data) or none (no history either).'
    default: report
  github-token:
    description: The token for the comment, the history and the tickets. Empty means no API calls.
    default: ${{ github.token }}
  tickets:
    description: 'Set to true to keep a GitHub issue for each warning on the default branch. Needs "issues: write".'
  slack-webhook:
    description: The URL of a Slack incoming webhook, which receives each no-go on the default branch, and its recovery.
  teams-webhook:
    description: The URL of a Microsoft Teams Workflows webhook, which receives the same alerts as Slack.
  webhook-url:
    description: A URL that receives the same alerts as Slack, as JSON.
  pagerduty-key:
    description: A PagerDuty Events API v2 integration key, for blockers whose owner has no key of their own.
  pagerduty-url:
    description: The Events API URL. Defaults to https://events.pagerduty.com/v2/enqueue.
  matrix:
    description: Distinguishes matrix jobs in the default name. Leave it unset.
    default: ${{ toJSON(matrix) }}
  job-id:
    description: Distinguishes the comments of two calls of a reusable workflow. Leave it unset.
    default: ${{ job.check_run_id }}

outputs:
  verdict:
    description: go or no-go
  blocker-count:
    description: The number of blockers
  warning-count:
    description: The number of warnings
  report-json:
    description: The path of the JSON report
  report-markdown:
    description: The path of the Markdown report

runs:
  using: node24
  main: dist/action/index.js
