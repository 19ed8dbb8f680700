import { isUtf8 } from 'node:buffer'
import type { SchemaElement } from 'hyparquet'
import { DEFAULT_PARSERS, parseFloat16 } from 'hyparquet/src/convert.js'
import type { ColumnType } from '../../../model/data-table.ts'
import { memoizeByKey } from '../../../util/memoize.ts'
import { DAY } from '../../../util/time.ts'

export interface ValueType {
  /** The type in reports and manifests. Undefined for a column that the writer declared to be all null. */
  name?: string
  columnType?: ColumnType
  /** Converts a physical value to a cell, without rounding. */
  convertValue: (value: never) => string | number
}

const FRACTION_DIGITS = { MILLIS: 3, MICROS: 6, NANOS: 9 }
type TimeUnit = keyof typeof FRACTION_DIGITS

const UNIX_EPOCH_JULIAN_DAY = 2_440_588n
const NANOSECONDS_PER_DAY = 86_400_000_000_000n
const SECONDS_PER_DAY = 86_400

const toBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)

/** Bytes that are not UTF-8 become a blob literal, as in an SQLite file. */
export const convertBytes = (bytes: Uint8Array): string =>
  isUtf8(bytes) ? toBuffer(bytes).toString() : `X'${toBuffer(bytes).toString('hex').toUpperCase()}'`

export const keepNumber = (value: number): number => value

export function convertInt64(value: bigint): string | number {
  const number = Number(value)
  return Number.isSafeInteger(number) ? number : String(value)
}

/** Returns the shortest decimal that rounds to `value`, so that the float nearest to 0.1 does not exceed 0.1. */
function convertFloat32(value: number): number {
  for (let precision = 6; precision <= 9; precision++) {
    const decimal = Number(value.toPrecision(precision))
    if (Math.fround(decimal) === value) return decimal
  }
  return value
}

function formatDecimal(value: number | bigint | Uint8Array, scale: number): string {
  const unscaled =
    typeof value === 'object'
      ? BigInt.asIntN(value.length * 8, BigInt(`0x0${toBuffer(value).toString('hex')}`))
      : value
  if (scale === 0) return String(unscaled)
  const digits = String(unscaled < 0 ? -unscaled : unscaled).padStart(scale + 1, '0')
  return `${unscaled < 0 ? '-' : ''}${digits.slice(0, -scale)}.${digits.slice(-scale)}`
}

/** A day outside the range of `Date` yields text that is no date. */
const formatDay = (dayCount: number): string =>
  (new Date(dayCount * DAY).toJSON() as string | null)?.replace(/T.*/, '') ?? `day ${dayCount}`

const padTwoDigits = (value: number): string => String(Math.floor(value)).padStart(2, '0')

/** Formats as SQLite's date functions do, which an `sql` test compares with. The fraction has 0, 3, 6 or 9 digits. */
function createTimeFormatter(unit: TimeUnit, hasDate: boolean): (value: number | bigint) => string {
  const digitCount = FRACTION_DIGITS[unit]
  const unitsPerSecond = 10n ** BigInt(digitCount)
  const formatCachedDay = memoizeByKey(formatDay)
  return (value) => {
    const units = BigInt(value)
    const fraction = ((units % unitsPerSecond) + unitsPerSecond) % unitsPerSecond
    const seconds = Number((units - fraction) / unitsPerSecond)
    const dayCount = hasDate ? Math.floor(seconds / SECONDS_PER_DAY) : 0
    const secondOfDay = seconds - dayCount * SECONDS_PER_DAY
    const clockText = `${padTwoDigits(secondOfDay / 3600)}:${padTwoDigits((secondOfDay / 60) % 60)}:${padTwoDigits(secondOfDay % 60)}`
    const fractionText = fraction
      ? `.${String(fraction)
          .padStart(digitCount, '0')
          .replace(/(?:000)+$/, '')}`
      : ''
    return `${hasDate ? `${formatCachedDay(dayCount)} ` : ''}${clockText}${fractionText}`
  }
}

/** An INT96 is a Julian day above the 64 bits of its nanoseconds. */
function createInt96Formatter(): (value: bigint) => string {
  const formatTime = createTimeFormatter('NANOS', true)
  return (value) =>
    formatTime(((value >> 64n) - UNIX_EPOCH_JULIAN_DAY) * NANOSECONDS_PER_DAY + BigInt.asIntN(64, value))
}

/** Returns the logical type in the notation of the older converted types, since a writer may set either. */
export function getAnnotation({ logical_type: logicalType, converted_type }: SchemaElement): string {
  if (logicalType?.type === 'INTEGER') return `${logicalType.isSigned ? '' : 'U'}INT_${logicalType.bitWidth}`
  if (logicalType?.type === 'TIME' || logicalType?.type === 'TIMESTAMP')
    return `${logicalType.type}_${logicalType.unit}`
  return logicalType?.type ?? (converted_type === 'UTF8' ? 'STRING' : converted_type) ?? ''
}

const createType = (
  name: string,
  columnType: ColumnType,
  convertValue: ValueType['convertValue']
): ValueType => ({ name, columnType, convertValue })

function getPhysicalType({ type = 'BYTE_ARRAY' }: SchemaElement, annotation: string): ValueType {
  const name = (annotation.replace('_', '') || type).toLowerCase()
  const isUnsigned = annotation.startsWith('UINT')
  switch (type) {
    case 'BOOLEAN':
      return createType(name, 'boolean', String)
    case 'INT32':
      return createType(name, 'number', isUnsigned ? (value: number) => value >>> 0 : keepNumber)
    case 'INT64':
      return createType(
        name,
        'number',
        isUnsigned ? (value: bigint) => convertInt64(BigInt.asUintN(64, value)) : convertInt64
      )
    case 'INT96':
      return createType('timestamp', 'date', createInt96Formatter())
    case 'FLOAT':
      return createType(name, 'number', convertFloat32)
    case 'DOUBLE':
      return createType(name, 'number', keepNumber)
    default:
      return createType(annotation ? name : 'binary', 'text', convertBytes)
  }
}

export function getValueType(element: SchemaElement): ValueType {
  const annotation = getAnnotation(element)
  const [kind, unit] = annotation.split('_') as [string, TimeUnit]
  switch (kind) {
    case 'NULL':
      return { convertValue: String }
    case 'DECIMAL': {
      const { precision, scale = 0 } =
        element.logical_type?.type === 'DECIMAL' ? element.logical_type : element
      return createType(`decimal(${precision},${scale})`, 'number', (value) => formatDecimal(value, scale))
    }
    case 'DATE':
      return createType('date', 'date', memoizeByKey(formatDay))
    case 'TIMESTAMP':
      return createType('timestamp', 'date', createTimeFormatter(unit, true))
    case 'TIME':
      return createType('time', 'text', createTimeFormatter(unit, false))
    case 'UUID':
      return createType('uuid', 'text', (bytes) => String(DEFAULT_PARSERS.uuidFromBytes(bytes)))
    case 'FLOAT16':
      return createType('float16', 'number', (bytes) => Number(parseFloat16(bytes)))
    default:
      return getPhysicalType(element, annotation)
  }
}
