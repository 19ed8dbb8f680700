import type { Kind } from '../../model/check.ts'
import { formatCount, formatList, formatPercent, truncateText } from '../../util/format.ts'

/** Shared messages, so that the same failure has the same text for every engine. */

type RowPredicate = [singular: string, plural: string]

const createIsPredicate = (complement: string): RowPredicate => [`is ${complement}`, `are ${complement}`]
const createHasPredicate = (complement: string): RowPredicate => [`has ${complement}`, `have ${complement}`]

/** Matched against the check type. The first matching pattern applies. */
const PREDICATES_BY_NAME: [RegExp, RowPredicate][] = [
  [/value_lengths/, createHasPredicate('a value of the wrong length')],
  [/values_to_be_between|accepted_range/, createIsPredicate('out of range')],
  [/values_to_not_be_in_set/, createHasPredicate('a forbidden value')],
  [/values_to_be_in_set/, createHasPredicate('a value outside the allowed set')],
  [/to_not_match_(regex|like)/, ['matches a forbidden pattern', 'match a forbidden pattern']],
  [/to_match_(regex|like|strftime)/, ['does not match the pattern', 'do not match the pattern']],
  [/values_to_be_null/, createHasPredicate('a value where none is allowed')],
  [/of_type|in_type_list/, createHasPredicate('a value of the wrong type')],
  [/increasing|decreasing/, createIsPredicate('out of order')],
  [/z_scores|outliers/, ['is an outlier', 'are outliers']],
  [/^forbidden reference/, createHasPredicate('a match in the other table, where none is allowed')]
]

const PREDICATES_BY_KIND: Partial<Record<Kind, RowPredicate>> = {
  completeness: createHasPredicate('no value'),
  uniqueness: ['is a duplicate', 'are duplicates'],
  validity: createHasPredicate('an invalid value')
}

export interface RowCheck {
  kind: Kind
  /** The engine's name for this type of check. */
  type?: string
  /** The table that a reference points to. */
  target?: string
}

function getRowPredicate({ kind, type = '', target = 'the other table' }: RowCheck): RowPredicate {
  const namedPredicate = PREDICATES_BY_NAME.find(([pattern]) => pattern.test(type))?.[1]
  if (namedPredicate) return namedPredicate
  return kind === 'integrity'
    ? createHasPredicate(`no match in ${target}`)
    : (PREDICATES_BY_KIND[kind] ?? ['breaks the rule', 'break the rule'])
}

export function formatFailingRows(check: RowCheck, failures: number, total?: number): string {
  const percentage = total && failures <= total ? ` (${formatPercent(failures / total)})` : ''
  return `${formatCount(failures, 'row')}${percentage} ${getRowPredicate(check)[failures === 1 ? 0 : 1]}`
}

export const formatUnacceptedValues = (values: number): string =>
  `${formatCount(values, 'distinct value is', 'distinct values are')} not accepted`

export const formatDuplicateValues = (values: number): string =>
  formatCount(values, 'value repeats', 'values repeat')

export const formatRowCount = (rows: number): string => `Found ${formatCount(rows, 'row')}`

export interface SchemaDifferences {
  missing?: string[]
  unexpected?: string[]
  retyped?: string[]
  moved?: string[]
}

export function formatSchemaDifferences({
  missing = [],
  unexpected = [],
  retyped = [],
  moved = []
}: SchemaDifferences): string {
  const parts = Object.entries({ missing, unexpected, 'wrong type': retyped, 'out of order': moved })
    .filter(([, columns]) => columns.length > 0)
    .map(([label, columns]) => `${label}: ${formatList(columns)}`)
  return parts.length > 0 ? `Columns ${parts.join('; ')}` : 'The columns are not as expected'
}

export const OUT_OF_BOUNDS_MESSAGE = 'The measured value is outside its limits'

/** Appends `observed`, which may be a cell value, only if `showValues` is true. */
export function appendObservedValue(message: string, observed: unknown, showValues: boolean): string {
  if (!showValues || observed === undefined || observed === null) return message
  return `${message}. Observed: ${truncateText(typeof observed === 'string' ? observed : JSON.stringify(observed), 500)}`
}
