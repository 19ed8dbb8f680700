import { type Check, type Kind, type Status, formatSubject } from '../../model/check.ts'
import type { Column, Dataset } from '../../model/dataset.ts'
import type { EvidenceError } from '../../model/evidence.ts'
import { formatIsoTime } from '../../util/time.ts'
import { computeCaseDigest } from '../../util/hash.ts'
import { formatNumber } from '../../util/format.ts'
import { computeLimitMiss } from '../../model/failure-count.ts'
import { formatNewestRowAge, measureFreshnessMiss } from '../../evaluation/datasets/freshness.ts'
import {
  formatFailingRows,
  OUT_OF_BOUNDS_MESSAGE,
  formatDuplicateValues,
  formatRowCount,
  type SchemaDifferences,
  formatSchemaDifferences,
  appendObservedValue
} from '../shared/messages.ts'
import { measureSchemaMiss } from '../shared/schema-differences.ts'
import { formatSodaError } from './errors.ts'
import type { Limits } from './limits.ts'

/** One check result, normalized across Soda's output formats. */
export interface SodaResult {
  name: string
  status: Status
  kind: Kind
  dataset?: string
  partition?: string
  column?: string
  /** Appended to the name in the check id, for formats whose check names are not unique. */
  qualifier?: string
  /** Distinguishes checks with the same name and column. */
  threshold?: string
  /** The SodaCL metric, and the target table of a reference or cross check. */
  metric?: string
  target?: string
  /** The group key of a "group by" check. It consists of cell values. */
  group?: string
  /** The metric value, which may be a cell value. */
  value?: number
  failures?: number
  /** `failures` counts distinct values, not rows. */
  isDistinctValueCount?: boolean
  total?: number
  /** Row count of the unfiltered dataset. */
  rows?: number
  /** The value of a row-count check, after any filter. */
  measuredRowCount?: number
  /** Age of the newest row in milliseconds; null if the dataset has no timestamp. */
  age?: number | null
  newest?: number
  /** The limits of `measuredRowCount` or `age`. */
  limits?: Limits
  /** The YAML text of a schema check. */
  definition?: string
  /** `Check.definition`. */
  encodedDefinition?: string
  schema?: SchemaDifferences
  columns?: Record<string, Column>
  /** The error that prevented evaluation of the check. */
  error?: string
  owner?: string
  tags?: string[]
  location?: Check['location']
}

export const TRUNCATED_OUTPUT_ERROR: EvidenceError = {
  code: 'cut off',
  message:
    "Soda's output is truncated, or its checks do not match the counts in its summary. Rerun Soda and save its complete output."
}

export const unquoteIdentifier = (name: string): string =>
  name.replace(/["`]/g, '').replace(/^\[(.*)\]$/, '$1')

/** Splits at commas, except inside a type such as decimal(10, 2). */
export const splitColumnList = (text: string): string[] => text.split(/, (?![^(]{0,40}\))/).filter(Boolean)

/** Parses a number printed by Python. Undefined for None. */
export const parseNumber = (baseName: string | undefined): number | undefined =>
  baseName && Number.isFinite(Number(baseName)) ? Number(baseName) : undefined

function formatResultMessage(result: SodaResult, showValues: boolean): string | undefined {
  const { status, kind, metric, target, failures, measuredRowCount, age, error } = result
  if (status === 'pass' || status === 'skipped') return undefined
  if (status === 'error') {
    return error
      ? formatSodaError(error, showValues)
      : "Soda could not evaluate the check, as happens after an error or on an empty dataset. See Soda's log."
  }
  if (failures !== undefined)
    return result.isDistinctValueCount
      ? formatDuplicateValues(failures)
      : formatFailingRows({ kind, type: metric, target }, failures, result.total)
  if (kind === 'schema') return formatSchemaDifferences(result.schema ?? {})
  if (age !== undefined) return formatNewestRowAge(age ?? undefined)
  if (measuredRowCount !== undefined) return formatRowCount(measuredRowCount)
  if (metric === 'row_count_difference' && result.value !== undefined)
    return `The row count differs from that of ${target} by ${formatNumber(Math.abs(result.value))}`
  return appendObservedValue(
    result.value === undefined ? 'The check failed' : OUT_OF_BOUNDS_MESSAGE,
    result.value,
    showValues
  )
}

function measureFailure(result: SodaResult): Pick<Check, 'missed_by' | 'unit'> {
  const { failures, kind, metric, age, measuredRowCount, limits, value } = result
  if (failures !== undefined) return { unit: result.isDistinctValueCount ? 'values' : 'rows' }
  if (kind === 'schema') return measureSchemaMiss(result.schema ?? {})
  if (age !== undefined) return measureFreshnessMiss(age ?? undefined, limits?.max)
  if (metric === 'row_count_difference' && value !== undefined)
    return { missed_by: computeLimitMiss(value, { min: 0, max: 0 }), unit: 'rows' }
  return measuredRowCount !== undefined && limits
    ? { missed_by: computeLimitMiss(measuredRowCount, limits), unit: 'rows' }
    : { unit: 'unknown' }
}

export function createSodaCheck(result: SodaResult, showValues: boolean): Check {
  const { name, status, dataset, partition, column, group, qualifier } = result
  const scope = partition ? `${dataset} [${partition}]` : dataset
  const baseName = group === undefined ? name : `${name} [group]`
  const isFailed = status === 'fail' || status === 'warn'
  return {
    check_id: ['soda', scope, qualifier ? `${baseName} (${qualifier})` : baseName].filter(Boolean).join('.'),
    engine: 'soda',
    subject: formatSubject(dataset, column),
    status,
    severity: status === 'warn' ? 'warn' : 'error',
    failures: result.failures,
    ...(isFailed ? measureFailure(result) : undefined),
    case: isFailed && group !== undefined ? computeCaseDigest(`${name} [${group}]`) : undefined,
    total: result.failures === undefined || result.isDistinctValueCount ? undefined : result.total,
    message:
      [partition && status !== 'pass' && `Partition ${partition}`, formatResultMessage(result, showValues)]
        .filter(Boolean)
        .join(': ') || undefined,
    owner: result.owner,
    name: group !== undefined && showValues ? `${name} [${group}]` : baseName,
    kind: result.kind,
    dataset,
    column,
    tags: result.tags,
    location: result.location,
    definition: result.encodedDefinition
  }
}

const findMaximum = (values: (number | undefined)[]): number | undefined =>
  values.reduce((a, b) => (a === undefined || (b !== undefined && b > a) ? b : a), undefined)

export function buildSodaDatasets(results: SodaResult[]): Dataset[] {
  const unfilteredResults = results.filter(
    (result) => result.dataset && !result.partition && result.group === undefined
  )
  return [...Map.groupBy(unfilteredResults, (result) => result.dataset ?? '')].map(
    ([name, datasetResults]) => ({
      name,
      rows: findMaximum(datasetResults.map((result) => result.rows)),
      columns: datasetResults.find((result) => result.columns)?.columns,
      newest: formatIsoTime(findMaximum(datasetResults.map((result) => result.newest)))
    })
  )
}
