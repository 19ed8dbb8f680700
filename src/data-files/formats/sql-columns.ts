import type { CellParser, Table } from '../../model/data-table.ts'
import { MAX_EXACT_DIGITS, parseIsoTime, parsePlainNumber } from '../cells.ts'
import { DataFileError } from '../errors.ts'
import { formatRowIds } from '../structure.ts'
import type { ColumnUsage } from './sql-usage.ts'

/** NUMERIC, for a column whose leading zeros are lost. SQLite accepts any type name. */
export const PADDED_NUMBER_TYPE = 'PADDED NUMERIC'

/** `DATE` is stored as ISO text, and `BOOLEAN` as 1 or 0. NUMERIC would store 1.0 as an integer, so that 1.0 / 2.0 would be 0. */
export type StorageType = 'TEXT' | 'DATE' | 'BOOLEAN' | 'REAL' | 'NUMERIC' | typeof PADDED_NUMBER_TYPE

/** Digits that a double would not preserve: a leading zero, or over 15 digits. */
const NUMERIC_IDENTIFIER = /^[+-]?(?:0\d+|\d{16,})$/
const BOOLEAN_TEXT = /^(?:true|false)$/i
const ISO_DATE_PREFIX = /^\d{4}-\d\d-\d\d/

const parseNothing: CellParser = () => NaN

/** Counts the cells that one parser accepts. */
class ParseCounter {
  readonly parseCell: CellParser
  /** Set if the column's format is ambiguous. */
  readonly error?: DataFileError
  validCount = 0
  firstInvalidRowId?: number

  constructor(parser: CellParser | DataFileError) {
    this.parseCell = parser instanceof DataFileError ? parseNothing : parser
    if (parser instanceof DataFileError) this.error = parser
  }

  addCell(cell: string | number, rowId: number): number {
    const value = this.parseCell(cell)
    if (Number.isNaN(value)) this.firstInvalidRowId ??= rowId
    else this.validCount++
    return value
  }
}

async function createParseCounter(getParser: () => CellParser | Promise<CellParser>): Promise<ParseCounter> {
  try {
    return new ParseCounter(await getParser())
  } catch (error) {
    if (error instanceof DataFileError) return new ParseCounter(error)
    throw error
  }
}

/** Decides how one column of a flat file is stored in SQLite. Call `inspectCell` for every non-null cell first. */
export class SqlColumn {
  readonly name: string
  readonly #rowIdLabel: string
  readonly #numbers: ParseCounter
  readonly #times: ParseCounter
  #cellCount = 0
  #isBoolean = true
  #hasFractions = false
  #hasIdentifiers = false
  #hasLeadingZeros = false

  private constructor(name: string, { rowIdLabel }: Table, numbers: ParseCounter, times: ParseCounter) {
    this.name = name
    this.#rowIdLabel = rowIdLabel
    this.#numbers = numbers
    this.#times = times
  }

  static async create(table: Table, name: string): Promise<SqlColumn> {
    const numbers = await createParseCounter(() => table.getNumberParser(name))
    return new SqlColumn(name, table, numbers, await createParseCounter(() => table.getTimeParser(name)))
  }

  inspectCell(cell: string | number, rowId: number): void {
    this.#cellCount++
    this.#isBoolean &&= BOOLEAN_TEXT.test(String(cell))
    const value = this.#numbers.addCell(cell, rowId)
    const isText = typeof cell === 'string'
    if (isText) this.#times.addCell(cell, rowId)
    else this.#times.firstInvalidRowId ??= rowId
    if (Number.isNaN(value)) return
    this.#hasFractions ||= isText ? /[.,]/.test(cell) : !Number.isInteger(value)
    this.#hasIdentifiers ||= isText && NUMERIC_IDENTIFIER.test(cell)
    this.#hasLeadingZeros ||= this.#hasIdentifiers && isText && /^0\d+$/.test(cell)
  }

  #assertAllValid({ firstInvalidRowId }: ParseCounter, typeName: string): void {
    if (firstInvalidRowId === undefined) return
    throw new DataFileError(
      `"query" uses ${this.name} as a ${typeName}, but a value is not one (first in ${formatRowIds(this.#rowIdLabel, [firstInvalidRowId])}), and SQLite would compare it without an error. Correct it, list it in "csv.null_values" for a CSV file, or use CAST(${this.name} AS TEXT) if the column is text`
    )
  }

  /** `usages` is undefined if the query does not name the column. Throws if the query could pass a cell silently. */
  selectStorageType(usages: Set<ColumnUsage> | undefined, query: string): StorageType {
    const [numbers, times] = [this.#numbers, this.#times]
    const hasUsage = (...candidates: ColumnUsage[]): boolean => candidates.some((usage) => usages?.has(usage))
    const isMostly = ({ validCount }: ParseCounter): boolean => validCount * 2 >= this.#cellCount
    // The text 'true' is false in a condition, and differs from TRUE.
    if (this.#isBoolean && this.#cellCount > 0 && !hasUsage('text') && !/'(?:true|false)'/i.test(query))
      return 'BOOLEAN'
    const ambiguityError = numbers.error ?? times.error
    if (ambiguityError && hasUsage('number', 'equality', 'arithmetic', 'date', 'order', 'renamed'))
      throw ambiguityError
    if (times.error && usages && !hasUsage('text')) throw times.error

    const hasIrregularNumbers = this.#hasIdentifiers || numbers.firstInvalidRowId !== undefined
    if (hasUsage('renamed') && isMostly(numbers) && hasIrregularNumbers)
      throw new DataFileError(
        `"query" renames the columns of a "*" by position, and ${this.name} has values that SQLite would not compare as numbers. Replace "*" with the column names`
      )

    const isOrderedAsNumber = hasUsage('number') || (hasUsage('order') && isMostly(numbers))
    const isOrderedAsDate = hasUsage('date') || (hasUsage('order') && !isMostly(numbers) && isMostly(times))
    if (!hasUsage('typeof')) {
      if (isOrderedAsNumber || hasUsage('arithmetic')) this.#assertAllValid(numbers, 'number')
      if (isOrderedAsDate) this.#assertAllValid(times, 'date')
    }
    if (isOrderedAsDate || (numbers.validCount === 0 && times.validCount > 0)) return 'DATE'
    if (numbers.validCount === 0) return 'TEXT'
    if (this.#hasIdentifiers) {
      if (!isOrderedAsNumber && !hasUsage('equality', 'typeof')) return 'TEXT'
      if (hasUsage('text'))
        throw new DataFileError(
          `"query" uses ${this.name} both as text and as a number, and a value has leading zeros or over ${MAX_EXACT_DIGITS} digits. Compare CAST(${this.name} AS NUMERIC) with the number`
        )
    }
    return this.#hasFractions ? 'REAL' : this.#hasLeadingZeros ? PADDED_NUMBER_TYPE : 'NUMERIC'
  }

  /** SQLite compares dates as text, so they are rewritten in ISO order. */
  #convertDate(text: string): string {
    const time =
      ISO_DATE_PREFIX.test(text) && !Number.isNaN(parseIsoTime(text)) ? NaN : this.#times.parseCell(text)
    if (Number.isNaN(time)) return text
    return new Date(time)
      .toISOString()
      .replace('T', ' ')
      .slice(0, text.includes(':') ? 19 : 10)
  }

  convertCell(cell: string | number, storageType: StorageType): string | number | bigint {
    if (storageType === 'DATE') return this.#convertDate(String(cell))
    if (storageType === 'BOOLEAN') return Number(String(cell).toLowerCase() === 'true')
    const value = this.#numbers.parseCell(cell)
    if (Number.isNaN(value)) return String(cell)
    // Arithmetic converts text too, and reads only the plain format.
    if (storageType === 'TEXT') return String(parsePlainNumber(cell) === value ? cell : value)
    const isInt64 = !Number.isSafeInteger(value) && /^-?\d{1,19}$/.test(String(cell))
    return isInt64 && BigInt.asIntN(64, BigInt(cell)) === BigInt(cell) ? BigInt(cell) : value
  }
}
