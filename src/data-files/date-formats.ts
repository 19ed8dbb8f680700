import type { CellParser } from '../model/data-table.ts'
import { memoizeByKey } from '../util/memoize.ts'
import { HOUR, MINUTE } from '../util/time.ts'
import { parseIsoTime } from './cells.ts'

export const MONTH_NAMES =
  'january february march april may june july august september october november december'.split(' ')

const TIME_OF_DAY = String.raw`(?:[T, ]+(\d\d?):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?\s*(?:([ap])m)?(?:\s*(?:Z|UTC))?)?`
const LOCALE_DATE = new RegExp(
  String.raw`^\s*(\d{4}|\d\d?|[a-z]{3,9})([-/., ]{1,2})(\d\d?|[a-z]{3,9})[-/., ]{1,2}(\d{4}|\d\d?)${TIME_OF_DAY}\s*$`,
  'i'
)

/** Returns 1 to 12 for a valid month number, an English month name or its abbreviation. */
const parseMonth = (text: string): number =>
  Number(text) || MONTH_NAMES.findIndex((name) => name.startsWith(text.toLowerCase())) + 1

/** `timeParts` are the groups of `TIME_OF_DAY`. Returns NaN if a part is out of range. */
function buildTime(year: number, month: number, day: number, timeParts: (string | undefined)[]): number {
  const [hourText = '0', minutes = '0', seconds = '0', meridiem] = timeParts
  const hour = Number(hourText)
  const midnight = Date.UTC(year, month - 1, day)
  const isValidDate = year >= 100 && month >= 1 && month <= 12 && day >= 1 && midnight < Date.UTC(year, month)
  if (!isValidDate || hour > (meridiem ? 12 : 23)) return NaN
  const hourOfDay = meridiem ? (hour % 12) + (meridiem.toLowerCase() === 'p' ? 12 : 0) : hour
  return (
    midnight + hourOfDay * HOUR + Number(minutes) * MINUTE + Math.round(Number(seconds.slice(0, 6)) * 1000)
  )
}

/** Parses a date with a four-digit year. `isDayFirst` applies only if the text does not determine the order. */
export function parseLocaleTime(text: string, isDayFirst: boolean): number {
  const [, first, separator, second = '', third = '', ...timeParts] = LOCALE_DATE.exec(text) ?? []
  if (first === undefined) return NaN
  if (Number(first) >= 1000) return buildTime(Number(first), parseMonth(second), Number(third), timeParts)
  // Only day-first locales separate the parts with dots.
  const isFirstDay = Number(first) > 0 && (isDayFirst || separator === '.' || Number.isNaN(Number(second)))
  const [day, month] = isFirstDay ? [first, second] : [second, first]
  return buildTime(Number(third), parseMonth(month), Number(day), timeParts)
}

/** Accepts ISO 8601 too. */
export const createLocaleTimeParser =
  (isDayFirst: boolean): CellParser =>
  (cell) => {
    const time = parseLocaleTime(String(cell), isDayFirst)
    return Number.isNaN(time) ? parseIsoTime(cell) : time
  }

/** As in POSIX `strptime`. */
const expandYear = (text: string): number =>
  Number(text) + (text.length === 4 ? 0 : Number(text) < 69 ? 2000 : 1900)

/** `dateFormat` is a valid `csv.date_format`. The parser also accepts a time of day after it, and YYYY-MM-DD. */
function createDeclaredTimeParser(dateFormat: string): CellParser {
  const tokens = dateFormat.match(/Y+|M+|D+/g) ?? []
  const hasSeparators = tokens.join('') !== dateFormat
  const source = dateFormat.replace(/Y+|M+|D+|\./g, (token) => {
    if (token === '.') return String.raw`\.`
    if (token.startsWith('Y')) return String.raw`(\d{${token.length}})`
    return token.length > 2 ? '([a-z]{3,9})' : String.raw`(\d\d${hasSeparators ? '?' : ''})`
  })
  const pattern = new RegExp(String.raw`^\s*${source}${TIME_OF_DAY}\s*$`, 'i')
  const [yearIndex = 0, monthIndex = 0, dayIndex = 0] = ['Y', 'M', 'D'].map(
    (letter) => 1 + tokens.findIndex((token) => token.startsWith(letter))
  )
  return (cell) => {
    const match = pattern.exec(String(cell))
    if (!match) return /^\s*\d{4}-/.test(String(cell)) ? parseIsoTime(cell) : NaN
    const [year, month] = [expandYear(match[yearIndex] ?? ''), parseMonth(match[monthIndex] ?? '')]
    return buildTime(year, month, Number(match[dayIndex]), match.slice(4))
  }
}

/** Returns the same function for the same `dateFormat`, so that parsers can be compared. */
export const getDeclaredTimeParser = memoizeByKey(createDeclaredTimeParser)
