import type { Table } from '../../model/data-table.ts'
import { formatCount } from '../../util/format.ts'
import { DataFileError } from '../errors.ts'
import { findName, resolveSharedTable } from '../resolve-names.ts'
import {
  createRowTestResult,
  type RowValidator,
  type TestResult,
  type ValidatorContext
} from './validator.ts'

type Key = string | number

/** V8 limits a `Set` to 2^24 entries. */
const MAX_SET_SIZE = 2 ** 23

/** An integer with no leading zero, which pandas writes with `.0` if its column has a null. */
const SHORT_INTEGER = /^(?:0|-?[1-9]\d{0,14})(?:\.0)?$/

/** Returns one value for a number and for its text, so that files of different formats can be compared. */
function toKey(cell: Key): Key {
  if (typeof cell === 'string') return SHORT_INTEGER.test(cell) ? Number(cell) : cell
  return Number.isInteger(cell) && Math.abs(cell) < 1e15 ? cell : String(cell)
}

function scanCells(
  table: Table,
  column: string,
  checkTimeout: () => void,
  onCell: (cell: Key, rowId: number) => void
): Promise<unknown> {
  return table.scanRows([column], {
    onBatch({ rowIds, columns: [cells = []] }) {
      checkTimeout()
      rowIds.forEach((rowId, rowIndex) => {
        const cell = cells[rowIndex] ?? null
        if (cell !== null) onCell(cell, rowId)
      })
    }
  })
}

/** Returns a function that tests whether `column` of `table` contains a cell. */
async function loadKeys(
  table: Table,
  column: string,
  checkTimeout: () => void
): Promise<(cell: Key) => boolean> {
  let lastSet = new Set<Key>()
  const keySets = [lastSet]
  await scanCells(table, column, checkTimeout, (cell) => {
    if (lastSet.size === MAX_SET_SIZE) keySets.push((lastSet = new Set()))
    lastSet.add(toKey(cell))
  })
  return (cell) => {
    const key = toKey(cell)
    return keySets.some((keySet) => keySet.has(key))
  }
}

/**
 * Fails each row whose non-null value is not in the column `test.field` of the table `test.to`. It takes no part in
 * the shared scan, because the parent can be the table that is being scanned.
 */
export function createRelationshipsValidator(context: ValidatorContext): RowValidator {
  const { test, table, columns, tableSet, otherTableSets, checkTimeout } = context
  const { to = '', field = '' } = test
  const parentTable = resolveSharedTable(to, tableSet, otherTableSets).table
  const parentColumn = parentTable.hasUnknownColumns
    ? field
    : findName(field, Object.keys(parentTable.columns))
  if (parentColumn === undefined)
    throw new DataFileError(
      `Column ${field} does not exist in ${to}. Correct "field", or that file's columns`
    )
  return {
    async getResult(): Promise<TestResult> {
      const hasParent = await loadKeys(parentTable, parentColumn, checkTimeout)
      const failingRowIds: number[] = []
      let hintCount = 0
      await scanCells(table, columns[0] ?? '', checkTimeout, (cell, rowId) => {
        if (hasParent(cell)) return
        failingRowIds.push(rowId)
        if (typeof cell === 'string' && hasParent(cell.trim().replace(/^0+(?=\d)/, ''))) hintCount++
      })
      const hint = `In ${formatCount(hintCount, 'row')}, the value matches without its surrounding whitespace or leading zeros`
      return createRowTestResult(
        failingRowIds,
        table,
        [`has no match in ${to}.${field}`, `have no match in ${to}.${field}`],
        hintCount > 0 ? hint : undefined
      )
    }
  }
}
