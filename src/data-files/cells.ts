import { HOUR, MINUTE, parseTime } from '../util/time.ts'

const PLAIN_NUMBER = /^\s*[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?\s*$/i

/** A double holds any decimal number of this many digits. */
export const MAX_EXACT_DIGITS = 15
const POWERS_OF_TEN = Array.from({ length: MAX_EXACT_DIGITS }, (_, exponent) => Number(`1e${exponent}`))

/** The fast path for a short number such as -12.5, where one division is correctly rounded. Otherwise returns NaN. */
export function parseShortDecimal(text: string, decimalMarkCode: number): number {
  const { length } = text
  if (length === 0 || length > MAX_EXACT_DIGITS) return NaN
  const start = text.charCodeAt(0) === 45 ? 1 : 0
  let mantissa = 0
  let scale = 0
  for (let index = start; index < length; index++) {
    const code = text.charCodeAt(index)
    if (code >= 48 && code <= 57) mantissa = mantissa * 10 + (code - 48)
    else if (code === decimalMarkCode && scale === 0 && index < length - 1) scale = length - 1 - index
    else return NaN
  }
  return start === length ? NaN : (start === 1 ? -mantissa : mantissa) / (POWERS_OF_TEN[scale] ?? NaN)
}

/** Unlike `Number()`, returns NaN for '', '0x1F' and 'Infinity'. */
export function parsePlainNumber(cell: string | number): number {
  if (typeof cell === 'number') return cell
  const value = parseShortDecimal(cell, 46)
  return Number.isNaN(value) && PLAIN_NUMBER.test(cell) ? Number(cell) : value
}

const COMMON_ISO_TIME =
  /^[1-9]\d{3}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])(?:[T ](?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{3,9})?Z?)?$/

const parseTwoDigits = (text: string, index: number): number =>
  (text.charCodeAt(index) - 48) * 10 + text.charCodeAt(index + 1) - 48

/** `parseTime` with a fast path for the common UTC formats. Returns NaN if `cell` is not an ISO date or time. */
export function parseIsoTime(cell: string | number): number {
  const text = String(cell)
  if (!COMMON_ISO_TIME.test(text)) return parseTime(text) ?? NaN
  const year = parseTwoDigits(text, 0) * 100 + parseTwoDigits(text, 2)
  const monthIndex = parseTwoDigits(text, 5) - 1
  const day = parseTwoDigits(text, 8)
  const midnight = Date.UTC(year, monthIndex, day)
  // Date.UTC carries an invalid day, such as February 30, over into the next month.
  if (day > 28 && midnight >= Date.UTC(year, monthIndex + 1)) return NaN
  if (text.length === 10) return midnight
  const timeOfDay =
    parseTwoDigits(text, 11) * HOUR + parseTwoDigits(text, 14) * MINUTE + parseTwoDigits(text, 17) * 1000
  return midnight + timeOfDay + (text.length > 20 ? Number(text.slice(20, 23)) : 0)
}
