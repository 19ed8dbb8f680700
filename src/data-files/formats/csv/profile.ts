import type { CsvOptions } from '../../../model/csv-options.ts'
import type { CellParser, ColumnType, DecimalMark } from '../../../model/data-table.ts'
import { ColumnTypeCounter } from '../../column-types.ts'
import { getDeclaredTimeParser } from '../../date-formats.ts'
import { NUMBER_PARSERS } from '../../number-formats.ts'
import { detectColumnDecimalMark, detectFileDecimalMark, detectTimeParser } from './value-formats.ts'

export type ParserKind = 'number' | 'time'

/** The classes of the cells of each column, from which the types and the number and date formats follow. */
export class CsvProfile {
  readonly #counters: Map<string, ColumnTypeCounter>
  readonly #delimiter: string
  readonly #declaredMark?: DecimalMark
  readonly #parseDeclaredTime?: CellParser

  /** `counters` has an entry for each column name. */
  constructor(counters: Map<string, ColumnTypeCounter>, delimiter: string, options: CsvOptions) {
    this.#counters = counters
    this.#delimiter = delimiter
    this.#declaredMark = options.decimal
    if (options.date_format) this.#parseDeclaredTime = getDeclaredTimeParser(options.date_format)
  }

  /** Returns undefined if the format is neither declared nor determined by the cells. */
  findParser(column: string, kind: ParserKind): CellParser | undefined {
    const counter = this.#counters.get(column) ?? new ColumnTypeCounter()
    if (kind === 'time') return this.#parseDeclaredTime ?? detectTimeParser(counter)
    const mark =
      this.#declaredMark ?? detectColumnDecimalMark(counter, [...this.#counters.values()], this.#delimiter)
    return mark && NUMBER_PARSERS[mark]
  }

  getDecimalMark(): DecimalMark | undefined {
    return detectFileDecimalMark([...this.#counters.values()], this.#delimiter) ?? this.#declaredMark
  }

  getColumnTypes(): Record<string, ColumnType> {
    return Object.fromEntries(
      [...this.#counters].flatMap(([column, counter]) => {
        const type = counter.getType()
        return type ? [[column, type]] : []
      })
    )
  }
}
