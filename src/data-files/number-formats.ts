import type { DecimalMark } from '../model/data-table.ts'
import { parsePlainNumber, parseShortDecimal } from './cells.ts'

const GROUPED_POINT_NUMBER = /^\s*[+-]?[1-9]\d{0,2}(?:[,'\s]\d{3})+(?:\.\d+)?\s*$/
const COMMA_NUMBER = /^\s*[+-]?(?:\d+|[1-9]\d{0,2}(?:[.'\s]\d{3})+|(?=,))(?:,\d+)?(?:e[+-]?\d+)?\s*$/i

function parsePointNumber(cell: string | number): number {
  const value = parsePlainNumber(cell)
  return Number.isNaN(value) && GROUPED_POINT_NUMBER.test(String(cell))
    ? Number(String(cell).replace(/[,'\s]/g, ''))
    : value
}

function parseCommaNumber(cell: string | number): number {
  const text = String(cell)
  const value = parseShortDecimal(text, 44)
  return Number.isNaN(value) && COMMA_NUMBER.test(text)
    ? Number(text.replace(/[.'\s]/g, '').replace(',', '.'))
    : value
}

/** By decimal mark. The other mark, a space or an apostrophe may separate thousands. */
export const NUMBER_PARSERS = { '.': parsePointNumber, ',': parseCommaNumber } satisfies Record<
  DecimalMark,
  unknown
>
