import { compareRowCount, computeRelativeChange } from '../../evaluation/drift/row-count-comparison.ts'
import { computeLimitMiss } from '../../model/failure-count.ts'
import { formatNumber, formatPercent } from '../../util/format.ts'
import { type JsonObject, toCount, toNumber, toObject } from '../../util/json.ts'
import { formatRowCount } from '../shared/messages.ts'

/** Odibi passes an empty batch regardless of `min` and never applies `change_threshold`, so the reader enforces them. */
export function describeRowCountViolation(node: JsonObject, gate: JsonObject): string | undefined {
  const [rowCount, previousRowCount] = [node.rows_out, node.previous_rows_out].map(toCount)
  const limits = toObject(gate.row_count)
  const [min, max, threshold] = [limits.min, limits.max, limits.change_threshold].map(toNumber)
  if (rowCount === undefined) return undefined
  const prefix = formatRowCount(rowCount)
  if (min !== undefined && compareRowCount(rowCount, { min }).severity)
    return `${prefix}; the node's minimum is ${formatNumber(min)}`
  if (max !== undefined && compareRowCount(rowCount, { max }).severity)
    return `${prefix}; the node's maximum is ${formatNumber(max)}`
  if (threshold === undefined || previousRowCount === undefined) return undefined
  if (!compareRowCount(rowCount, { change_threshold: threshold }, previousRowCount).severity) return undefined
  const change = Math.abs(computeRelativeChange(rowCount, previousRowCount))
  const changeText = change === Infinity ? 'an unbounded change' : `a change of ${formatPercent(change)}`
  return `${prefix} after ${formatNumber(previousRowCount)}, ${changeText}; the node allows ${formatPercent(threshold)}`
}

/** Returns how many rows the node is outside `min` and `max`, or undefined if it is within them. */
export function measureRowCountMiss(node: JsonObject, gate: JsonObject): number | undefined {
  const { min, max } = toObject(gate.row_count)
  return (
    computeLimitMiss(toCount(node.rows_out) ?? 0, { min: toNumber(min), max: toNumber(max) }) || undefined
  )
}
