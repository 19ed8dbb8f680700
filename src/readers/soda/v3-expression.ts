import type { Kind } from '../../model/check.ts'
import { inferKind } from '../shared/kinds.ts'
import { unquoteIdentifier } from './result.ts'

/** The parsed form of a SodaCL check line, such as `missing_count(email) = 0`. */
export interface Expression {
  metric?: string
  kind: Kind
  column?: string
  /** The other dataset of a reference or cross check. */
  target?: string
}

const METRIC =
  /^(?:(change|anomaly)[\w ]*? for )?(row_count|(?:missing|invalid|duplicate)_(?:count|percent)|freshness|(?:min|max|avg)(?:_length)?|sum|stddev(?:_pop|_samp)?|variance|var_(?:pop|samp)|percentile|distribution_difference)(?:\((.*?)\))?(?= *(?:[<>=!]|(?:not )?between |warn |fail |same as |$))/

/** Bounds regular expression time on long custom names. No SodaCL expression exceeds this length. */
const MAX_LENGTH = 1000

export function parseExpression(line: string): Expression {
  const text = line.slice(0, MAX_LENGTH)
  if (text === 'group evolution') return { kind: 'validity' }
  if (/^schema( check)?$/i.test(text)) return { metric: 'schema', kind: 'schema' }
  if (text === 'failed rows') return { metric: 'failed rows', kind: 'logic' }
  const parseSingleColumn = (columns = ''): string | undefined =>
    /^[^,]+$/.test(columns) ? unquoteIdentifier(columns.trim()) : undefined
  const [, sourceColumns, negation, referencedDataset] =
    /^values in \(?(.+?)\)? must (not )?exist in ([^\s(]+)/.exec(text) ?? []
  if (referencedDataset) {
    const metric = negation ? 'forbidden reference' : 'reference'
    return {
      metric,
      kind: 'integrity',
      column: parseSingleColumn(sourceColumns),
      target: unquoteIdentifier(referencedDataset)
    }
  }
  const comparedDataset = /^row_count same as (\S+)/.exec(text)?.[1]
  if (comparedDataset)
    return { metric: 'row_count_difference', kind: 'volume', target: unquoteIdentifier(comparedDataset) }

  const [, timeSeriesType, metric, columns] = METRIC.exec(text) ?? []
  if (!metric) return { kind: 'other' }
  // The value of a change or anomaly check is a difference or a score, not the metric.
  const column = parseSingleColumn(/^(freshness|percentile)/.test(metric) ? columns?.split(',')[0] : columns)
  return { metric: timeSeriesType ? undefined : metric, kind: inferKind(metric), column }
}

/** With a filter, this asserts that no row matches, and does not measure the dataset's row count. */
export const ZERO_ROWS_EXPRESSION = 'row_count = 0'

export const isFailureCountMetric = (metric: string | undefined): boolean =>
  metric !== undefined &&
  /^(missing_count|invalid_count|duplicate_count|(forbidden )?reference|failed rows)$/.test(metric)
