import { NOTIFIER_OPTIONS } from '../notifiers/registry.ts'

const NOTIFIER_VARIABLES = NOTIFIER_OPTIONS.map(
  ({ variable, description }) => `  ${variable.padEnd(24)} ${description}`
).join('\n')

const RESULTS_SYNTAX = `Each of RESULTS is a file, directory or glob. In quotes, it may be followed by ": ", the
exit code of the engine that wrote it, and the keywords optional or allow-empty. An argument
that starts with ! excludes paths. RESULTS may be omitted if the policy has "files".`

const EVALUATION_OPTIONS = `  --run COMMAND            Run this shell command first, and read the results that it writes; repeatable
  --config FILE            The policy (default: dq-gate.yml, if it exists)
  --max-age AGE            Older results block: 24h (default), 90m, 7d, or off
  --allow-empty            Zero checks or zero rows are expected
  --partial                Only part of the project ran: what the policy names may be absent
  --sampled                The checks ran on a sample: ignore row counts, compare failures by rate
  --skip-tags TAGS         Skip the "files" tests with one of these tags, as slow,full
  --state FILE             The history file`

/** The text of `dq-gate COMMAND --help`, by command. */
export const COMMAND_HELP = {
  check: `Usage: dq-gate check RESULTS... [options]

Evaluates the results with the policy, and prints the verdict.

${RESULTS_SYNTAX}

Examples:
  dq-gate check target/run_results.json --run "dbt build"
  dbt build; dq-gate check "target/run_results.json: $?" "scan.json: optional"

Options:
${EVALUATION_OPTIONS}
  --fail-on LEVEL          What blocks: error (default), warning, any, or never (a no-go exits with 0)
  --override-reason TEXT   Let drift, or the policy's overridable kinds, pass this once
  --override-scope NAMES   The datasets or data files that the reason covers, as orders,stg_*
  --pull-request           Evaluate as a pull request: no history update, alert or publishing
  --publish                Publish data files from this branch too; --publish=false from none
  --shard I/N              Run as shard I of N; another check merges the shards' JSON reports
  --show-values            Show observed values and the engines' full error text
  --name NAME              The gate's name in alerts; also part of its incident keys
  --json FILE              Write the JSON report; - is standard output
  --junit FILE             Write JUnit XML for GitLab, Jenkins or Azure; - is standard output
  --markdown FILE          Write the Markdown report; - is standard output
  --html FILE              Write the HTML report of every check; - is standard output

Environment variables for alerts (throttling and recovery require --state):
${NOTIFIER_VARIABLES}

Exit codes: 0 go, 1 no-go, 2 could not evaluate.
`,
  ratchet: `Usage: dq-gate ratchet RESULTS... [options]

Updates dq-gate.ratchet.yml, which tolerates each known failure up to a count and until a
date. It never raises max_failures or renews an entry.

${RESULTS_SYNTAX}

Examples:
  dq-gate ratchet target/run_results.json --reason "known at rollout"
  dq-gate ratchet target/run_results.json --tighten

Options (--reason or --tighten is required):
  --reason TEXT            Add an entry, with this reason, for each failure that has none
  --until DATE             The last day of the new entries (default: in 30 days)
  --tighten                Only lower max_failures, and remove the entries of checks that pass
${EVALUATION_OPTIONS}

Exit codes: 0 success, even if blockers remain; 2 invalid options or results, nothing changed.
`,
  explain: `Usage: dq-gate explain REPORT [CHECK_ID]

Prints a check as it was read, each evaluation stage that changed it, and the outcome.
REPORT is a JSON report. Without CHECK_ID, every failure is explained.

Examples:
  dq-gate explain report.json
  dq-gate explain report.json orders.email_set

Exit codes: 0 success, whatever the verdict; 2 invalid REPORT or unknown CHECK_ID.
`,
  suggest: `Usage: dq-gate suggest FILE
       dq-gate suggest --state FILE

Prints policy YAML to review and paste into dq-gate.yml. For a data file, or a quoted glob,
it prints tests that the file passes. For a history, it prints row-count thresholds.

Examples:
  dq-gate suggest landing/orders.csv
  dq-gate suggest --state history.json

Options:
  --state FILE             The history file; a dataset needs 14 days and 7 runs in it

Exit codes: 0 success; 2 FILE is missing or unreadable.
`,
  init: `Usage: dq-gate init [options]

Detects the engines in the repository, writes .github/workflows/dq-gate.yml and dq-gate.yml,
and lists the remaining steps. Run it in the repository's root. It overwrites no file.

Examples:
  dq-gate init
  dq-gate init --slim

Options:
  --slim                   On pull requests, build only the modified dbt nodes and their descendants
  --dbt-macros             Write only the dbt macros that count failing rows and measure models

Exit codes: 0 success; 2 no supported project was found.
`
}

export type CommandName = keyof typeof COMMAND_HELP

export const HELP = `One go / no-go verdict over dbt, Great Expectations, Soda, Odibi, datacontract-cli,
Deequ, pandera, Frictionless, OpenLineage, JUnit and custom results.

Usage: dq-gate COMMAND [arguments] [options]

Commands:
  check      Evaluate results and data files, and exit with the verdict
  ratchet    Tolerate the current failures until a date, or tighten the entries
  explain    Show how the policy treated the checks of a JSON report
  suggest    Print tests for a data file, or row-count thresholds for a history
  init       Write a workflow and a policy for this repository

Options:
  -h, --help       Show this help, or after a command, its arguments and options
  -v, --version    Show the version

Example:
  dq-gate check target/run_results.json --run "dbt build"
`
