import { encodeDefinition, maskTimestamps } from '../../model/check-definition.ts'
import type { Status } from '../../model/check.ts'
import type { Column } from '../../model/dataset.ts'
import type { EvidenceError, EngineRun } from '../../model/evidence.ts'
import { toArray, toCount, toNumber, toObject, toText, toTextList, type JsonObject } from '../../util/json.ts'
import { parseTime } from '../../util/time.ts'
import { parseRunTime } from '../shared/run-time.ts'
import { quoteText } from '../../util/format.ts'
import { deduplicateCheckIds } from '../../model/check-ids.ts'
import type { ParseContext } from '../../model/reader.ts'
import { parseOwner } from '../shared/owner.ts'
import { describeEnumValue } from '../shared/parsing.ts'
import { createScanErrorCheck } from './errors.ts'
import {
  TRUNCATED_OUTPUT_ERROR,
  createSodaCheck,
  buildSodaDatasets,
  type SodaResult,
  unquoteIdentifier
} from './result.ts'
import { ZERO_ROWS_EXPRESSION, parseExpression, isFailureCountMetric } from './v3-expression.ts'
import { attachErrors, parseSummary } from './v3-summary.ts'
import { maskHeaderlessColumns } from './header.ts'
import { parseV3Limits } from './limits.ts'

const STATUS_BY_OUTCOME = new Map<unknown, Status>([
  ['pass', 'pass'],
  ['warn', 'warn'],
  ['fail', 'fail'],
  [null, 'error']
])

const parseStatus = ({ outcome }: JsonObject): Status | undefined =>
  STATUS_BY_OUTCOME.get(toText(outcome)?.toLowerCase() ?? outcome)

/** Returns a metric's value by its id, which is <scan>-<data source>-<dataset>[-<partition>]-<metric>. */
type MetricLookup = (id: unknown) => unknown

function parseMeasuredColumns(measuredColumns: unknown): Record<string, Column> | undefined {
  const columns = toArray(measuredColumns).map(toObject)
  if (columns.length === 0) return undefined
  return Object.fromEntries(
    columns.map((column) => [
      String(column.columnName ?? column.name),
      { type: toText(column.sourceDataType ?? column.type) }
    ])
  )
}

/** A "group by" check has no `resourceAttributes`, so its owner is parsed from its YAML `definition`. */
function parseDefinitionOwner(definition: string): string | undefined {
  const [, attributes = ''] = definition.split(/^ +group_value:/m, 1)[0]?.split(/^ +attributes:/m) ?? []
  const [, quotedOwner, unquotedOwner] = /[\s{,]owner: +(?:["']([^"'\n]+)|([^,}[\n]+))/.exec(attributes) ?? []
  return quotedOwner ?? unquotedOwner
}

/** Encodes the YAML text of a check without the keys that only label it, so that a renamed check is recognized. */
function encodeCheckDefinition(definition: string, partitionFilter: string | undefined): string | undefined {
  const query = maskTimestamps(definition)
    .replace(/^( +)(name|identity|attributes):.*(\n\1 .*)*/gm, '')
    .replace(/\s+/g, ' ')
    .replace(/:? ?$/, '')
  return query
    ? encodeDefinition({ query, filter: partitionFilter && maskTimestamps(partitionFilter) })
    : undefined
}

function parseCheckEntry(
  check: JsonObject,
  status: Status,
  scan: JsonObject,
  getMetricValue: MetricLookup
): SodaResult {
  const definition = toText(check.definition) ?? ''
  const [header = '', line = ''] = definition.split('\n')
  const expression = line.trim().replace(/^- |:$/g, '')
  const isFiltered = /^ +(filter|fail query):/m.test(definition)
  const { metric, kind, target } = parseExpression(
    isFiltered && expression === ZERO_ROWS_EXPRESSION ? 'failed rows' : expression
  )
  const diagnostics = toObject(check.diagnostics)
  const attributes = new Map(
    toArray(check.resourceAttributes)
      .map(toObject)
      .map(({ name, value }) => [name, value])
  )
  const { filePath, line: lineNumber } = toObject(check.location)
  const [table, column, file] = [check.table, check.column, filePath].map(toText)
  const partition = /^checks for .+ \[([^[]+)\]:$/.exec(header)?.[1]
  const scope = ['metric', scan.definitionName, check.dataSource, table, partition].filter(Boolean).join('-')
  const rows = toCount(getMetricValue(`${scope}-row_count`))
  const value = toNumber(diagnostics.value)
  const tags = toTextList(attributes.get('tags'))

  const name = toText(check.name) ?? 'check'
  const isGroup =
    check.group != null || /^ *(- )?group by:/m.test(definition) || /^ +group_value:/m.test(definition)
  const groupName = toText(toObject(check.group).name)
  const bracketIndex = !isGroup
    ? -1
    : groupName && name.startsWith(`${groupName} [`)
      ? groupName.length
      : name.indexOf(' [')
  const result: SodaResult = {
    name: bracketIndex === -1 ? name.trim() : name.slice(0, bracketIndex),
    group: bracketIndex === -1 ? undefined : name.slice(bracketIndex + 2, -1),
    status,
    kind,
    metric,
    target,
    dataset: table && unquoteIdentifier(table),
    partition,
    column: column && unquoteIdentifier(column),
    value,
    rows,
    owner: parseOwner(attributes.get('owner') ?? (isGroup ? parseDefinitionOwner(definition) : undefined)),
    tags: tags.length > 0 ? tags : undefined,
    encodedDefinition: isGroup ? undefined : encodeCheckDefinition(definition, toText(check.filter)),
    location: file ? { file, line: toCount(lineNumber) || undefined } : undefined
  }
  if (metric === 'schema') {
    const schema = {
      missing: toTextList(diagnostics.missing_column_names),
      unexpected: toTextList(diagnostics.present_column_names),
      retyped: Object.keys(toObject(diagnostics.column_type_mismatches)),
      moved: Object.keys(toObject(diagnostics.column_index_mismatches))
    }
    return {
      ...result,
      schema,
      definition,
      columns: parseMeasuredColumns(getMetricValue(toArray(check.metrics)[0]))
    }
  }
  if (status === 'error') return result
  if (status !== 'pass') result.limits = parseV3Limits(expression, status, definition)
  if ('maxColumnTimestampUtc' in diagnostics) {
    const newest = parseTime(diagnostics.maxColumnTimestampUtc)
    return { ...result, kind: 'freshness', age: newest === undefined ? null : value, newest }
  }
  if (metric === 'row_count') return { ...result, measuredRowCount: toCount(value) }
  const failingRowCounts = toArray(diagnostics.blocks).map((block) =>
    toCount(toObject(block).totalFailingRows)
  )
  return {
    ...result,
    failures: isFailureCountMetric(metric)
      ? toCount(value)
      : failingRowCounts.find((rowCount) => rowCount !== undefined),
    isDistinctValueCount: kind === 'uniqueness',
    total: isGroup || isFiltered ? undefined : rows
  }
}

/**
 * Most unevaluated checks appear only in the logged summary. Those that are also in `checks` are excluded.
 */
function findUnevaluatedResults(messages: string[], listedResults: SodaResult[]): SodaResult[] {
  const getResultKey = ({ dataset, partition, name }: SodaResult): string =>
    JSON.stringify([dataset, partition, name])
  const isError = ({ status }: SodaResult): boolean => status === 'error'
  const listedErrors = Map.groupBy(listedResults.filter(isError), getResultKey)
  const summaryResults = parseSummary(messages)?.results ?? []
  return summaryResults.filter((result) => isError(result) && !listedErrors.get(getResultKey(result))?.pop())
}

export function parseScanJson(scan: JsonObject, context: ParseContext): EngineRun {
  const metricValues = new Map(
    toArray(scan.metrics)
      .map(toObject)
      .map(({ identity, value }) => [identity, value])
  )
  const entries = toArray(scan.checks).map(toObject)
  const listedResults = entries.map((entry) =>
    parseCheckEntry(entry, parseStatus(entry) ?? 'error', scan, (id) => metricValues.get(id))
  )
  const logs = toArray(scan.logs).map(toObject)
  const getMessages = (logEntries: JsonObject[]): string[] =>
    logEntries.map(({ message }) => toText(message) ?? '')
  const errors = getMessages(logs.filter(({ level }) => toText(level)?.toLowerCase() === 'error'))

  const results = listedResults.concat(findUnevaluatedResults(getMessages(logs), listedResults))
  attachErrors(results, errors)
  if (!context.showValues) maskHeaderlessColumns(results)
  const checks = results.map((result) => createSodaCheck(result, context.showValues))
  deduplicateCheckIds(checks, (index) => {
    const { identities, identity } = entries[index] ?? {}
    // A group's identity is a hash of its cell values, from which they could be recovered.
    if (results[index]?.group !== undefined) return ''
    return toText(toObject(identities).v4) ?? toText(toObject(identities).v2) ?? toText(identity) ?? ''
  })
  if (scan.hasErrors === true || errors.length > 0)
    checks.push(createScanErrorCheck(errors[0] ?? '', context))

  const evidenceErrors: EvidenceError[] = []
  const unknownIndex = entries.findIndex((entry) => !parseStatus(entry))
  if (unknownIndex !== -1) {
    const description = `The outcome of ${quoteText(checks[unknownIndex]?.name ?? '')} is ${describeEnumValue(entries[unknownIndex]?.outcome)}`
    evidenceErrors.push({
      code: 'unknown status',
      message: `${description}. Run Soda again, or update dq-gate.`
    })
  }
  const isFailureMissing = scan.hasFailures === true && !checks.some(({ status }) => status === 'fail')
  if (isFailureMissing || !Array.isArray(scan.checks)) evidenceErrors.push(TRUNCATED_OUTPUT_ERROR)
  const runTime = parseRunTime(scan.scanEndTimestamp, scan.scanStartTimestamp)
  return { engine: 'soda', ...runTime, checks, datasets: buildSodaDatasets(results), errors: evidenceErrors }
}
