import { formatNumber } from '../../util/format.ts'
import { DataFileError } from '../errors.ts'
import {
  createRowTestResult,
  type RowValidator,
  type TestResult,
  type ValidatorContext
} from './validator.ts'

/** Compares the coordinates with `test.bbox`. The spatial index and the registered extent can be stale. */
export function createExtentValidator({
  test,
  table,
  columns: [xColumn = '', yColumn = ''],
  columnIndexes: [xIndex, yIndex]
}: ValidatorContext): RowValidator {
  const [west = 0, south = 0, east = 0, north = 0] = test.bbox ?? []
  const isInside = (minX: number, minY: number, maxX: number, maxY: number): boolean =>
    minX >= west && maxX <= east && minY >= south && maxY <= north
  const failingRowIds: number[] = []
  let swappedCount = 0
  const checkBounds = (rowId: number, minX: number, minY: number, maxX: number, maxY: number): void => {
    if (isInside(minX, minY, maxX, maxY)) return
    failingRowIds.push(rowId)
    if (isInside(minY, minX, maxY, maxX)) swappedCount++
  }
  const getResult = (): TestResult => {
    const hint =
      swappedCount > 0 ? `${formatNumber(swappedCount)} would be inside with x and y swapped` : undefined
    return createRowTestResult(
      failingRowIds,
      table,
      ['lies outside the extent', 'lie outside the extent'],
      hint
    )
  }
  if (xIndex === undefined || yIndex === undefined) {
    if (!table.hasGeometry)
      throw new DataFileError(`${table.name} has no geometry. Set "columns" to its x and y columns`)
    return {
      onBounds: (rowId, { minX, minY, maxX, maxY }) => checkBounds(rowId, minX, minY, maxX, maxY),
      getResult
    }
  }
  const [parseX, parseY] = [table.getNumberParser(xColumn), table.getNumberParser(yColumn)]
  return {
    onBatch({ rowIds, columns }) {
      rowIds.forEach((rowId, rowIndex) => {
        const xCell = columns[xIndex]?.[rowIndex] ?? null
        const yCell = columns[yIndex]?.[rowIndex] ?? null
        const x = xCell === null ? west : parseX(xCell)
        const y = yCell === null ? south : parseY(yCell)
        checkBounds(rowId, x, y, x, y)
      })
    },
    getResult
  }
}
