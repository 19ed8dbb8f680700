import validators from '../generated/state.cjs'
import type { Kind, Severity } from '../model/check.ts'
import type { History, CheckHistory } from '../model/history.ts'
import type { State } from '../model/state.ts'
import { STATE_TITLE, STATE_VERSION } from '../model/stored-formats.ts'
import { getErrorMessage } from '../util/errors.ts'
import { toNumber, toObject, describeJsonError, parseJson } from '../util/json.ts'
import { migrateChecks } from './migrate.ts'
import {
  collectNotifiedCheckIds,
  decodeNotificationState,
  encodeNotificationState
} from './notification-codec.ts'
import { decodeDatasetHistory, encodeDatasetHistory } from './dataset-codec.ts'
import { type InternTables, createInternTables } from './intern-tables.ts'
import { decodeCounts, encodeCounts } from './count-codec.ts'
import { decodeCheckSets, encodeCheckSets } from './check-sets.ts'

type CheckRow = [id: number, recentOutcomes: string, ...fields: number[]]

const FIRST_TAG_INDEX = 14

function encodeCheck(
  check: CheckHistory,
  isNotified: boolean,
  { words, times, runs }: InternTables
): CheckRow {
  const row: CheckRow = [
    isNotified ? words.internValue(check.check_id) : words.appendValue(check.check_id),
    check.recentOutcomes,
    check.failures ?? -1,
    times.internValue(check.seenAt),
    times.internValue(check.passedAt),
    times.internValue(check.failingSince),
    runs.internValue(check.runId),
    words.internValue(check.engine),
    words.internValue(check.name),
    words.internValue(check.kind),
    words.internValue(check.severity),
    words.internValue(check.dataset),
    words.internValue(check.column),
    words.internValue(check.owner)
  ]
  for (const tag of check.tags ?? []) row.push(words.internValue(tag))
  return row
}

const decodeCheck = (
  row: CheckRow,
  definitionIndex: number | undefined,
  { words, times, runs }: InternTables
): CheckHistory => ({
  check_id: words.getValue(row[0]) ?? '',
  recentOutcomes: row[1],
  failures: row[2] === -1 ? undefined : row[2],
  definition: words.getValue(definitionIndex),
  seenAt: times.getValue(row[3]) ?? 0,
  passedAt: times.getValue(row[4]),
  failingSince: times.getValue(row[5]),
  runId: runs.getValue(row[6]),
  engine: words.getValue(row[7]) ?? '',
  name: words.getValue(row[8]) ?? '',
  kind: words.getValue(row[9]) as Kind,
  severity: words.getValue(row[10]) as Severity,
  dataset: words.getValue(row[11]),
  column: words.getValue(row[12]),
  owner: words.getValue(row[13]),
  tags:
    row.length > FIRST_TAG_INDEX
      ? row.slice(FIRST_TAG_INDEX).map((tag) => words.getValue(tag as number) ?? '')
      : undefined
})

function encodeDefinitions({ checks }: History, { words }: InternTables): State['definitions'] {
  const indexes = Array.from(checks.values(), ({ definition }) => words.internValue(definition))
  return indexes.some((index) => index >= 0) ? indexes : undefined
}

export function encodeHistory(history: History): string {
  const tables = createInternTables()
  const notifiedCheckIds = collectNotifiedCheckIds(history.alerts)
  const state: State = {
    document: STATE_TITLE,
    schema_version: STATE_VERSION,
    time: history.time,
    run_id: history.runId,
    is_merged: history.isMerged,
    digests: history.digests,
    overrides: history.overrides,
    checks: Array.from(history.checks.values(), (check) =>
      encodeCheck(check, notifiedCheckIds.has(check.check_id), tables)
    ),
    counts: encodeCounts(history.checks.values()),
    definitions: encodeDefinitions(history, tables),
    check_sets: encodeCheckSets(history),
    datasets: Array.from(history.datasets, ([name, dataset]) => encodeDatasetHistory(name, dataset, tables)),
    // Encoded after `checks`, so that the strings repeated there get the smallest indexes.
    alerts: history.alerts && encodeNotificationState(history.alerts, tables),
    words: tables.words.values,
    times: tables.times.values,
    runs: tables.runs.values,
    lists: tables.lists.values
  }
  return `${JSON.stringify(state)}\n`
}

function toHistory(state: State): History {
  const tables = createInternTables(state)
  const checks = new Map<string, CheckHistory>()
  for (const [index, row] of (state.checks as CheckRow[]).entries()) {
    const check = decodeCheck(row, state.definitions?.[index], tables)
    checks.set(check.check_id, check)
  }
  decodeCounts(state.counts, checks.values())
  const history: History = {
    checks,
    checkSets: decodeCheckSets(state.check_sets, checks),
    datasets: new Map(state.datasets.map((dataset) => [dataset.name, decodeDatasetHistory(dataset, tables)])),
    overrides: state.overrides,
    alerts: state.alerts && decodeNotificationState(state.alerts, tables),
    digests: state.digests,
    time: state.time,
    runId: state.run_id,
    isMerged: state.is_merged
  }
  // Last, because other fields refer to the checks by index.
  migrateChecks(checks)
  return history
}

/** Returns the history, or a description of the error that completes the sentence "The history ...". */
export function decodeHistory(text: string): History | string {
  if (text.trim() === '') return 'is empty'
  const parsed = parseJson(text)
  if ('error' in parsed) return describeJsonError(text, parsed.error)
  const { document, schema_version } = toObject(parsed.value)
  if (document !== STATE_TITLE) return `is not a dq-gate history: expected "document": "${STATE_TITLE}"`
  const version = toNumber(schema_version) ?? 0
  if (version > STATE_VERSION)
    return `has schema_version ${version}, which needs a newer dq-gate (this release reads version ${STATE_VERSION})`
  if (!validators.state(parsed.value)) {
    const { instancePath, message } = validators.state.errors?.[0] ?? {}
    return `is damaged (${instancePath || 'the document'} ${message})`
  }
  try {
    return toHistory(parsed.value)
  } catch (error) {
    return `is damaged (${getErrorMessage(error)})`
  }
}
