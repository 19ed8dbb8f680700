import type { Status } from '../../model/check.ts'
import { parseDuration } from '../../util/time.ts'

/** The range in which a row count, or an age in milliseconds, passes. Whether a bound is strict is ignored. */
export interface Limits {
  min?: number
  max?: number
}

/** Parses a number, or a SodaCL duration such as 1d6h. */
function parseBound(text: string): number | undefined {
  if (Number.isFinite(Number(text))) return Number(text)
  const parts = text.match(/\d+[dhm]/g)
  return parts?.reduce((sum, part) => sum + (parseDuration(part) ?? 0), 0)
}

const CONDITION = String.raw`(?:(not )?between [[(]?([\d.]+) and ([\d.]+)|([<>]=?|!?=) *(\d[\d.dhm]*))`
const PASS_CONDITION = new RegExp(String.raw`^(?:row_count|freshness\([^)]*\)) *${CONDITION}`)

/** Parses the threshold of a SodaCL row_count or freshness check, from its expression or its YAML `definition`. */
export function parseV3Limits(
  expression: string,
  status: Status,
  definition = expression
): Limits | undefined {
  const alertMatch = new RegExp(String.raw`\b${status}:? +when +${CONDITION}`).exec(definition)
  const [, negation, from, to, operator, bound = ''] = alertMatch ?? PASS_CONDITION.exec(expression) ?? []
  // An alert states the condition that fails, and a plain check the one that passes.
  const isAlert = alertMatch !== null
  if (from !== undefined)
    return isAlert === Boolean(negation) ? { min: Number(from), max: Number(to) } : undefined
  if (operator === undefined) return undefined
  const value = parseBound(bound)
  if (operator === '=' || operator === '!=')
    return isAlert === (operator === '!=') ? { min: value, max: value } : undefined
  return operator.startsWith('>') === isAlert ? { max: value } : { min: value }
}

/** Parses the lines of a Threshold cell, such as "must be less than: 24". Each bound is multiplied by `scale`. */
export function parseV4Limits(lines: string[], scale: number): Limits | undefined {
  const findBound = (pattern: RegExp): number | undefined => {
    const bounds = lines.flatMap((line) => pattern.exec(line)?.[1] ?? [])
    return bounds.length === 1 ? Number(bounds[0]) * scale : undefined
  }
  const min = findBound(/^must be(?: greater than(?: or equal)?)?: ([\d.]+)$/)
  const max = findBound(/^must be(?: less than(?: or equal)?)?: ([\d.]+)$/)
  return (min ?? max) === undefined ? undefined : { min, max }
}
