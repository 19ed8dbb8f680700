import { compilePattern, parseRangeLimit } from '../../model/files.ts'
import { formatCount } from '../../util/format.ts'
import { decodeCell, getEncodedBatch } from '../encoded-batch.ts'
import { type CellPredicate, createInvalidCellFinder, findNullCells } from './cell-search.ts'
import { compareRoundedNumbers, compareRoundedTimes } from './exact-comparison.ts'
import {
  createRowTestResult,
  type FailureText,
  INVALID_TIME_TEXT,
  type RowValidator,
  type ValidatorContext
} from './validator.ts'

interface CellRule {
  isValid: CellPredicate
  failureText: FailureText
  /** Selects the invalid cells that `hintText` explains. Messages show no cell, so they name a likely cause. */
  matchesHint: CellPredicate
  hintText: string
}

/** Applies `rule` to each non-null cell of one column. Only `not_null` fails a null. */
function createCellValidator(
  { table, columnIndexes: [columnIndex = 0] }: ValidatorContext,
  rule: CellRule
): RowValidator {
  const { isValid, failureText, matchesHint, hintText } = rule
  const failingRowIds: number[] = []
  const findInvalidCells = createInvalidCellFinder(isValid)
  let hintCount = 0
  return {
    onBatch(batch) {
      const { rowIds, columns } = getEncodedBatch(batch)
      const column = columns[columnIndex] ?? []
      for (const rowIndex of findInvalidCells(column)) {
        failingRowIds.push(rowIds[rowIndex] as number)
        if (matchesHint(decodeCell(column, rowIndex) ?? '')) hintCount++
      }
    },
    getResult() {
      const hint = hintCount > 0 ? `In ${formatCount(hintCount, 'row')}, ${hintText}` : undefined
      return createRowTestResult(failingRowIds, table, failureText, hint)
    }
  }
}

export function createNotNullValidator({ table, columnIndexes }: ValidatorContext): RowValidator {
  const failingRowIds: number[] = []
  return {
    onBatch(batch) {
      const { rowIds, columns } = getEncodedBatch(batch)
      const rowIndexes = new Set(
        columnIndexes.flatMap((columnIndex) => findNullCells(columns[columnIndex] ?? []))
      )
      for (const rowIndex of Int32Array.from(rowIndexes).sort())
        failingRowIds.push(rowIds[rowIndex] as number)
    },
    getResult: () => createRowTestResult(failingRowIds, table, ['has no value', 'have no value'])
  }
}

export async function createRangeValidator(context: ValidatorContext): Promise<RowValidator> {
  const { test, table, columns, now } = context
  const [column = ''] = columns
  const [min, max] = [parseRangeLimit(test.min, 'min', now), parseRangeLimit(test.max, 'max', now)]
  const [lowerBound, upperBound] = [min?.value ?? -Infinity, max?.value ?? Infinity]
  const isTime = (min ?? max)?.isTime
  const parseCell = isTime ? await table.getTimeParser(column) : table.getNumberParser(column)
  const dateFormatHint = table.dateFormatKey ? `. For another format, set "${table.dateFormatKey}"` : ''
  const compareTexts = isTime ? compareRoundedTimes : compareRoundedNumbers
  return createCellValidator(context, {
    isValid(cell) {
      const value = parseCell(cell)
      if (value > lowerBound && value < upperBound) return true
      const isAboveMin =
        min && value === lowerBound ? compareTexts(String(cell), min.text) >= 0 : value >= lowerBound
      const isBelowMax =
        max && value === upperBound ? compareTexts(String(cell), max.text) <= 0 : value <= upperBound
      return isAboveMin && isBelowMax
    },
    failureText: ['is out of range', 'are out of range'],
    matchesHint: (cell) => Number.isNaN(parseCell(cell)),
    hintText: `the value ${isTime ? INVALID_TIME_TEXT + dateFormatHint : 'is not a plain number such as 1234.5'}`
  })
}

const stringifyCell = (cell: string | number): string => (typeof cell === 'string' ? cell : String(cell))

/** A set hashes each cell, which takes longer than this many comparisons. */
const MAX_LINEAR_SEARCH_LENGTH = 12

function createTextMatcher(texts: string[]): (text: string) => boolean {
  if (texts.length <= MAX_LINEAR_SEARCH_LENGTH) {
    // Property keys are flat strings. A slice of the policy's text takes a slow path in every comparison.
    const flatTexts = Object.keys(Object.fromEntries(texts.map((text) => [text, true])))
    return (text) => flatTexts.includes(text)
  }
  const textSet = new Set(texts)
  return (text) => textSet.has(text)
}

const normalizeValue = (value: unknown): string => String(value).trim().toLowerCase()

export function createAcceptedValuesValidator(context: ValidatorContext): RowValidator {
  const { values = [] } = context.test
  const [column = ''] = context.columns
  const hasText = createTextMatcher(values.map(String))
  const normalizedTexts = new Set(values.map(normalizeValue))
  // YAML does not preserve the source text of numbers and booleans, so they match by value. SQLite stores true as 1.
  const numbers = new Set(values.filter((value) => typeof value !== 'string').map(Number))
  const booleans = new Set(values.filter((value) => typeof value === 'boolean').map(String))
  const parseNumber = numbers.size > 0 ? context.table.getNumberParser(column) : () => NaN
  const isAcceptedNumber: CellPredicate = (cell) => {
    const value = parseNumber(cell)
    return numbers.has(value) && compareRoundedNumbers(String(cell), String(value)) === 0
  }
  return createCellValidator(context, {
    isValid: (cell) =>
      hasText(stringifyCell(cell)) || isAcceptedNumber(cell) || booleans.has(normalizeValue(cell)),
    failureText: ['has a value outside the allowed set', 'have a value outside the allowed set'],
    matchesHint: (cell) => normalizedTexts.has(normalizeValue(cell)),
    hintText: 'the value differs only in letter case or surrounding whitespace'
  })
}

export function createRegexValidator(context: ValidatorContext): RowValidator {
  const pattern = compilePattern(context.test.pattern ?? '')
  return createCellValidator(context, {
    isValid: (cell) => pattern.test(stringifyCell(cell)),
    failureText: ['does not match the pattern', 'do not match the pattern'],
    matchesHint: (cell) => pattern.test(String(cell).trim()),
    hintText: 'the value matches without its surrounding whitespace'
  })
}
