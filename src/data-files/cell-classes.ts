import { parseIsoTime } from './cells.ts'
import { MONTH_NAMES, parseLocaleTime } from './date-formats.ts'
import { NUMBER_PARSERS } from './number-formats.ts'

/** What the text of a cell parses as, and what it shows about the file's decimal mark or date order. */
export const CELL_CLASSES = {
  text: 0,
  boolean: 1,
  /** Has the same value with either decimal mark. */
  integer: 2,
  pointNumber: 3,
  commaNumber: 4,
  /** Such as 75.000. */
  ambiguousPointNumber: 5,
  /** Such as 75,000. */
  ambiguousCommaNumber: 6,
  isoDate: 7,
  dayFirstDate: 8,
  monthFirstDate: 9,
  /** Such as 01/02/2027. */
  ambiguousDate: 10,
  /** Is not ISO 8601, and has the same value in either order. */
  otherDate: 11
} as const

export type CellClass = keyof typeof CELL_CLASSES

export const UNCLASSIFIED = -1

const SPACE = 32
const PLUS = 43
const COMMA = 44
const MINUS = 45
const POINT = 46
const ZERO = 48
const NINE = 57
const COLON = 58
const LETTER_E = 101
const LOWER_CASE_BIT = 32
const MAX_VALUE_LENGTH = 64
const NUMBER_CHARACTERS = /^[\d\s.,'+-]+(?:e[+-]?\d+\s*)?$/i
const DATE_PREFIX = /^(?:\d{1,4}|[a-z]{3,9})[-/., ]/i

const isDigit = (code: number): boolean => code >= ZERO && code <= NINE

function skipDigits(codes: Uint16Array, start: number, end: number): number {
  let index = start
  while (index < end && isDigit(codes[index] as number)) index++
  return index
}

const toCodeUnits = (text: string): Uint16Array =>
  Uint16Array.from(text, (character) => character.charCodeAt(0))

/** Hashes three letters to 15 bits, ignoring case. */
const hashPrefix = (codes: Uint16Array, start: number): number =>
  (((codes[start] as number) & 31) << 10) |
  (((codes[start + 1] as number) & 31) << 5) |
  ((codes[start + 2] as number) & 31)

/** By `hashPrefix`, whether a cell that starts with a letter may be a date or a boolean. */
const VALUE_PREFIX_FLAGS = new Uint8Array(2 ** 15)
for (const word of [...MONTH_NAMES, 'true', 'false']) VALUE_PREFIX_FLAGS[hashPrefix(toCodeUnits(word), 0)] = 1

function classifyNumber(cell: string): number {
  const [pointValue, commaValue] = [NUMBER_PARSERS['.'](cell), NUMBER_PARSERS[','](cell)]
  if (Number.isNaN(pointValue)) return Number.isNaN(commaValue) ? CELL_CLASSES.text : CELL_CLASSES.commaNumber
  if (Number.isNaN(commaValue)) return CELL_CLASSES.pointNumber
  if (pointValue === commaValue) return CELL_CLASSES.integer
  return cell.includes('.') ? CELL_CLASSES.ambiguousPointNumber : CELL_CLASSES.ambiguousCommaNumber
}

function classifyDate(cell: string): number {
  if (!Number.isNaN(parseIsoTime(cell))) return CELL_CLASSES.isoDate
  const [dayFirstTime, monthFirstTime] = [parseLocaleTime(cell, true), parseLocaleTime(cell, false)]
  if (Number.isNaN(dayFirstTime))
    return Number.isNaN(monthFirstTime) ? CELL_CLASSES.text : CELL_CLASSES.monthFirstDate
  if (Number.isNaN(monthFirstTime)) return CELL_CLASSES.dayFirstDate
  return dayFirstTime === monthFirstTime ? CELL_CLASSES.otherDate : CELL_CLASSES.ambiguousDate
}

/** The general case of `classifyCodeUnits`. */
export function classifyByParsing(rawCell: string): number {
  const cell = rawCell.trim()
  if (cell.length > MAX_VALUE_LENGTH) return CELL_CLASSES.text
  const numberClass = NUMBER_CHARACTERS.test(cell) ? classifyNumber(cell) : CELL_CLASSES.text
  if (numberClass !== CELL_CLASSES.text) return numberClass
  if (DATE_PREFIX.test(cell)) return classifyDate(cell)
  return /^(?:true|false)$/i.test(cell) ? CELL_CLASSES.boolean : CELL_CLASSES.text
}

/** Whether the cell, which starts with four digits, has the shape of YYYY-MM-DD, alone or before a time. */
const hasIsoDateShape = (codes: Uint16Array, start: number, end: number): boolean =>
  (end - start === 10 || (end - start >= 16 && codes[start + 13] === COLON)) &&
  codes[start + 4] === MINUS &&
  codes[start + 7] === MINUS &&
  (codes[start + 5] as number) <= ZERO + 1 &&
  isDigit(codes[start + 9] as number)

/** The case of `classifyCodeUnits` for a cell whose `firstCode` is a digit or lower. */
function classifyDigits(codes: Uint16Array, start: number, end: number, firstCode: number): number {
  const digitsStart = firstCode === MINUS || firstCode === PLUS ? start + 1 : start
  const digitsEnd = skipDigits(codes, digitsStart, end)
  const digitCount = digitsEnd - digitsStart
  if (digitCount === 0) return firstCode > SPACE && firstCode < PLUS ? CELL_CLASSES.text : UNCLASSIFIED
  if (digitsEnd === end) return CELL_CLASSES.integer
  const mark = codes[digitsEnd] as number
  if (mark > NINE && (mark | LOWER_CASE_BIT) !== LETTER_E && mark < 128)
    return digitCount < 8 ? CELL_CLASSES.text : UNCLASSIFIED
  if (mark !== POINT && mark !== COMMA)
    return digitsEnd === start + 4 && hasIsoDateShape(codes, start, end) ? CELL_CLASSES.isoDate : UNCLASSIFIED
  if (digitsEnd + 1 === end || skipDigits(codes, digitsEnd + 1, end) < end) return UNCLASSIFIED
  const mayBeGrouped = end - digitsEnd === 4 && digitCount <= 3 && codes[digitsStart] !== ZERO
  if (mark === POINT) return mayBeGrouped ? CELL_CLASSES.ambiguousPointNumber : CELL_CLASSES.pointNumber
  return mayBeGrouped ? CELL_CLASSES.ambiguousCommaNumber : CELL_CLASSES.commaNumber
}

/**
 * Classifies the common kinds of the non-empty cell from `start` to `end` in `codes`. It is called for every cell of
 * a file, so it allocates nothing. Returns `UNCLASSIFIED` if the cell needs `classifyByParsing`.
 */
export function classifyCodeUnits(codes: Uint16Array, start: number, end: number): number {
  const firstCode = codes[start] as number
  if (firstCode <= NINE) return classifyDigits(codes, start, end, firstCode)
  return end - start >= 4 && VALUE_PREFIX_FLAGS[hashPrefix(codes, start)] === 1
    ? UNCLASSIFIED
    : CELL_CLASSES.text
}

const cellCodes = new Uint16Array(MAX_VALUE_LENGTH)

/** Returns a value of `CELL_CLASSES`. */
export function classifyCell(cell: string): number {
  if (cell.length === 0 || cell.length > cellCodes.length) return classifyByParsing(cell)
  for (let index = 0; index < cell.length; index++) cellCodes[index] = cell.charCodeAt(index)
  const cellClass = classifyCodeUnits(cellCodes, 0, cell.length)
  return cellClass === UNCLASSIFIED ? classifyByParsing(cell) : cellClass
}
