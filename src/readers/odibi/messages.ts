import type { Check, Kind } from '../../model/check.ts'
import { formatNumber } from '../../util/format.ts'
import { formatEngineError } from '../../util/engine-errors.ts'
import { formatFailingRows, formatRowCount, appendObservedValue } from '../shared/messages.ts'

/** A failure parsed from a story. A story has only English messages, some of which contain cell values. */
export type NodeFinding = Pick<
  Check,
  'name' | 'kind' | 'column' | 'failures' | 'missed_by' | 'unit' | 'total' | 'message'
> & {
  isExecutionError?: boolean
}

export const LOG_NAME = 'the story'

type MessagePattern = [pattern: RegExp, name: string, kind: Kind, message?: string]

const MESSAGE_PATTERNS: MessagePattern[] = [
  [/^Column '(?<column>.+?)' contains (?<rows>\d+) NULLs/, 'not_null', 'completeness'],
  [
    /^Column '(?<column>.+?)' contains invalid values/,
    'accepted_values',
    'validity',
    'Some values are not accepted'
  ],
  [/^Column '(?<column>.+?)' contains (?<rows>\d+) values out of range/, 'range', 'validity'],
  [/^Column '(?<column>.+?)' contains (?<rows>\d+) values that does not match/, 'regex_match', 'validity'],
  [/^Column '(?<column>.+?)' is not unique/, 'unique', 'uniqueness', 'Some values repeat'],
  [/^Custom check '(?<named>.+?)' failed\. Found (?<rows>\d+) invalid rows/, 'custom_sql', 'logic'],
  [/^Row count (?<count>\d+) [<>] m(?:\w+ (?<limit>\d+))?/, 'row_count', 'volume'],
  [/^Data too old/, 'freshness', 'freshness', 'The newest row is too old'],
  [/^Schema mismatch/, 'schema', 'schema', 'The columns are not as expected']
]

/** Maps Odibi test names to the test types of the shared messages. */
const TEST_TYPES: Record<string, string> = { range: 'accepted_range', regex_match: 'to_match_regex' }

const MISSING_COLUMN = /^(?:[\w ]+ check failed: )?Column '(.+?)' not found/

export function parseTestFinding(text: string, total: number | undefined, showValues: boolean): NodeFinding {
  for (const [pattern, name, kind, staticMessage = ''] of MESSAGE_PATTERNS) {
    const match = pattern.exec(text)
    if (!match) continue
    const { column, rows, named, count, limit } = match.groups ?? {}
    const failures = rows === undefined ? undefined : Number(rows)
    const fallbackMessage =
      count === undefined ? staticMessage : `${formatRowCount(Number(count))}, which is outside its limits`
    const message =
      failures === undefined
        ? fallbackMessage
        : formatFailingRows({ kind, type: TEST_TYPES[name] }, failures, total)
    return {
      name: named && named !== 'None' ? named : name,
      kind,
      column,
      failures,
      missed_by: limit === undefined ? undefined : Math.abs(Number(count) - Number(limit)),
      total: failures === undefined ? undefined : total,
      message: appendObservedValue(message, text, showValues)
    }
  }
  const genericFinding = { name: 'validation', kind: 'other' } as const
  const column = MISSING_COLUMN.exec(text)?.[1]
  if (column)
    return { ...genericFinding, column, isExecutionError: true, message: `Column ${column} does not exist` }
  if (/^Failed to execute|^Unique check failed/.test(text))
    return {
      ...genericFinding,
      isExecutionError: true,
      message: formatEngineError(text, LOG_NAME, showValues)
    }
  return {
    ...genericFinding,
    message: appendObservedValue(`A test failed; see ${LOG_NAME} for its name`, text, showValues)
  }
}

function parseGateReason(text: string): string[] {
  const [, test, rate, required] = /^Test '(.+)' pass rate ([\d.]+%) < required ([\d.]+%)$/.exec(text) ?? []
  if (test) return [`${test} passed ${rate}, required ${required}`]
  const [, rows, bound, limit] = /^Row count (\d+) [<>] (minimum|maximum) (\d+)$/.exec(text) ?? []
  return rows ? [`${formatNumber(Number(rows))} rows, ${bound} ${formatNumber(Number(limit))}`] : []
}

/** `failures` is omitted, because Odibi's count of failed rows is an estimate. */
export function createGateFinding(step: string | undefined, reasons: string[]): NodeFinding {
  const [, rate, required] = / ([\d.]+%) pass rate \(required: ([\d.]+%)\)/.exec(step ?? '') ?? []
  const parts = [
    ...(rate ? [`pass rate ${rate}, required ${required}`] : []),
    ...reasons.flatMap(parseGateReason)
  ]
  return {
    name: 'gate',
    kind: 'other',
    message: `Odibi's gate failed${parts.length > 0 ? ': ' : ''}${parts.join('; ')}`
  }
}
