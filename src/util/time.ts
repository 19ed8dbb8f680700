import { formatCount } from './format.ts'

export const MINUTE = 60_000
export const HOUR = 60 * MINUTE
export const DAY = 24 * HOUR

/** Indexed by `Date.getUTCDay`. */
export const WEEKDAYS = ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'] as const

const UNITS: Record<string, number> = { s: 1000, m: MINUTE, h: HOUR, d: DAY, w: 7 * DAY }
export const DURATION =
  /^(\d+(?:\.\d+)?) ?(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:ours?|rs?)?|d(?:ays?)?|w(?:eeks?)?)$/

export function parseDuration(text: string): number | undefined {
  const [, amount, unit = ''] = DURATION.exec(text.trim().toLowerCase()) ?? []
  const unitMs = UNITS[unit.charAt(0)]
  return unitMs && Number(amount) * unitMs
}

export function formatDuration(ms: number): string {
  const roundToUnit = (unit: number): number => Math.round((ms / unit) * 10) / 10
  if (ms >= 2 * DAY) return formatCount(roundToUnit(DAY), 'day')
  if (ms >= HOUR) return formatCount(roundToUnit(HOUR), 'hour')
  return ms >= MINUTE ? formatCount(roundToUnit(MINUTE), 'minute') : formatCount(roundToUnit(1000), 'second')
}

const TIMESTAMP =
  /^(\d{4})[-/]?(\d\d)[-/]?(\d\d)(?:[T ](\d\d):?(\d\d)(?::?(\d\d)([.,]\d+)?)?)? ?(?:Z|UTC|([+-]\d\d):?(\d\d)?)?$/i

/** ISO 8601, extended or compact. A time with no offset is UTC, regardless of the local time zone. */
export function parseTime(text: unknown): number | undefined {
  const parts = typeof text === 'string' && TIMESTAMP.exec(text.trim())
  if (!parts) return undefined
  const [
    ,
    year,
    month,
    day,
    hour = '00',
    minute = '00',
    second = '00',
    fraction = '',
    zone,
    zoneMinutes = '00'
  ] = parts
  const date = `${year}-${month}-${day}`
  const offset = zone ? `${zone}:${zoneMinutes}` : 'Z'
  const time = Date.parse(`${date}T${hour}:${minute}:${second}${fraction.replace(',', '.')}${offset}`)
  // Date.parse rolls 30 February over into March.
  return Number.isNaN(time) || formatIsoDate(Date.parse(date)) !== date ? undefined : time
}

export const hasTimeZone = (timestamp: string): boolean =>
  /(?:Z|UTC)$/i.test(timestamp.trim()) || TIMESTAMP.exec(timestamp.trim())?.[8] !== undefined

export const formatIsoDate = (time: number): string => new Date(time).toISOString().slice(0, 10)

export const formatIsoTime = (time: number | undefined): string | undefined =>
  time === undefined ? undefined : new Date(time).toISOString()

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec']

/** Normalizes a date in a common format to YYYY-MM-DD. Returns undefined if it is invalid or ambiguous (03/02/2027). */
export function parseDate(text: string): string | undefined {
  const day = text.trim().replace(/(?<=\d)[T ]\d\d?:\d\d.*$/, '')
  const parts = /^(\d{4})(\d\d)(\d\d)$/.exec(day)?.slice(1) ?? day.split(/[-/., ]+/)
  const year = parts.findIndex((part) => /^\d{4}$/.test(part))
  if (parts.length !== 3 || (year !== 0 && year !== 2)) return undefined
  const [a = '', b = ''] = parts.toSpliced(year, 1)
  const parseMonth = (part: string): number =>
    MONTHS.indexOf(part.slice(0, 3).toLowerCase()) + 1 || Number(part)
  const candidates = [[a, b], ...(year === 0 ? [] : [[b, a]])].flatMap(([month = '', date = '']) => {
    const isoDate = [parts[year], parseMonth(month), date]
      .map((part) => String(part).padStart(2, '0'))
      .join('-')
    return parseTime(isoDate) === undefined ? [] : isoDate
  })
  return new Set(candidates).size === 1 ? candidates[0] : undefined
}
