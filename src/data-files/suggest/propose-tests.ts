import type { FileTest } from '../../model/files.ts'
import { type ColumnProfile, MAX_VALUE_COUNT, type TableProfile } from './profile.ts'

/** A value set is proposed if its values occur this often on average, so that the file probably has all of them. */
const MIN_OCCURRENCE_COUNT = 5
const MAX_VALUE_LENGTH = 40
/** The number of leading columns that a composite key is searched in. */
const MAX_KEY_CANDIDATE_COUNT = 8
const MAX_KEY_LENGTH = 3
const MAX_PROPOSED_KEY_COUNT = 4

const IDENTIFIER_WORD = /(^|[\W_])(f?id|uuid|guid|key|code|ref|no|nr|num|number|sku|zip|phone)$/i

const isIdentifierName = (name: string): boolean =>
  IDENTIFIER_WORD.test(name.replace(/(?<=[a-z])(?=[A-Z])/g, '_'))

function* generateCombinations<Item>(items: Item[], length: number): Generator<Item[], void, void> {
  if (length === 0) return yield []
  for (const [index, item] of items.entries())
    for (const rest of generateCombinations(items.slice(index + 1), length - 1)) yield [item, ...rest]
}

function isUniqueInSample(columns: ColumnProfile[]): boolean {
  const keys = (columns[0]?.sample ?? []).map((_, rowIndex) =>
    JSON.stringify(columns.map(({ sample }) => sample[rowIndex]))
  )
  return new Set(keys).size === keys.length
}

/** Returns the shortest keys that are unique in the sample, best first. A measure is no key, even if it is unique. */
export function proposeKeys({ table, columns }: TableProfile): string[][] {
  const candidates = columns
    .filter(
      ({ name, nullCount, range }) => nullCount === 0 && !range?.hasFractions && name !== table.keyColumn
    )
    .filter((column) => column.type !== 'number' || isIdentifierName(column.name) || column === columns[0])
    .sort((left, right) => Number(isIdentifierName(right.name)) - Number(isIdentifierName(left.name)))
    .slice(0, MAX_KEY_CANDIDATE_COUNT)
  const keys: ColumnProfile[][] = []
  for (let length = 1; length <= MAX_KEY_LENGTH; length++)
    for (const key of generateCombinations(candidates, length))
      if (keys.length < MAX_PROPOSED_KEY_COUNT && isUniqueInSample(key)) keys.push(key)
  return keys.map((key) => key.map(({ name }) => name))
}

/** Rounds `value` to the decimal position of the first digit of `span`, or of the second if the first is 1. */
function roundLimit(value: number, span: number, round: (value: number) => number): number {
  const step = 10 ** Math.floor(Math.log10(span / 2))
  return Number((round(value / step) * step).toPrecision(15))
}

/** Widens the range by its own span on each side. A range with no negative value stays so. */
function addHeadroom(min: number, max: number): [min: number, max: number] {
  const span = max - min || Math.abs(max) || 1
  const lowerLimit = roundLimit(min - span, span, Math.floor)
  return [min >= 0 ? Math.max(0, lowerLimit) : lowerLimit, roundLimit(max + span, span, Math.ceil)]
}

function proposeRange({ name: column, type, range }: ColumnProfile, now: number): FileTest | undefined {
  if (!range) return undefined
  if (type === 'number') {
    const [min, max] = addHeadroom(range.min, range.max)
    return isIdentifierName(column) ? undefined : { type: 'range', column, min, max }
  }
  const formatYear = (time: number, offset: number): string =>
    String(Math.min(9999, new Date(time).getUTCFullYear() + offset)).padStart(4, '0')
  const min = `${formatYear(range.min, -1)}-01-01`
  // A fixed upper limit would expire, so a column with future dates gets none.
  return range.max <= now ? { type: 'range', column, min, max: 'tomorrow' } : { type: 'range', column, min }
}

function proposeValueSet(
  { name, type, values, nullCount }: ColumnProfile,
  rowCount: number
): FileTest | undefined {
  const texts = [...values].map(String).sort()
  const isCategory =
    type === 'text' &&
    texts.length <= MAX_VALUE_COUNT &&
    rowCount - nullCount >= texts.length * MIN_OCCURRENCE_COUNT &&
    texts.every((text) => text.length <= MAX_VALUE_LENGTH && !/[@\p{Cc}]/u.test(text))
  return isCategory ? { type: 'accepted_values', column: name, values: texts } : undefined
}

/** Returns the tests other than `unique` that `profile` supports. `keyColumns` get no range. */
export function proposeValueTests(profile: TableProfile, keyColumns: string[], now: number): FileTest[] {
  const { table, rowCount, columns, bounds } = profile
  const nonNullNames = columns.filter(({ nullCount }) => nullCount === 0).map(({ name }) => name)
  const tests: FileTest[] = nonNullNames.length > 0 ? [{ type: 'not_null', columns: nonNullNames }] : []
  for (const column of columns) {
    const isNumericKey = column.type === 'number' && [table.keyColumn, ...keyColumns].includes(column.name)
    const test = isNumericKey ? undefined : (proposeRange(column, now) ?? proposeValueSet(column, rowCount))
    if (test) tests.push(test)
  }
  if (!bounds) return tests
  const [west, east] = addHeadroom(bounds.minX, bounds.maxX)
  const [south, north] = addHeadroom(bounds.minY, bounds.maxY)
  return [...tests, { type: 'extent', bbox: [west, south, east, north] }]
}
