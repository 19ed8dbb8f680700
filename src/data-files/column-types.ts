import type { ColumnType } from '../model/data-table.ts'
import { CELL_CLASSES, type CellClass, classifyCell } from './cell-classes.ts'

const CLASS_COUNT = Object.keys(CELL_CLASSES).length

/** Whether `count` is at least 90% of `totalCount`. */
export const isDominantCount = (count: number, totalCount: number): boolean => count * 10 >= totalCount * 9

/** Counts the non-null cells of one column by class. */
export class ColumnTypeCounter {
  /** By value of `CELL_CLASSES`. */
  readonly counts: Float64Array

  constructor(counts: Float64Array = new Float64Array(CLASS_COUNT)) {
    this.counts = counts
  }

  /** `classIndex` is a value of `CELL_CLASSES`. */
  addClass(classIndex: number, count = 1): void {
    this.counts[classIndex] = (this.counts[classIndex] ?? 0) + count
  }

  addCell(cell: string | number): void {
    this.addClass(typeof cell === 'number' ? CELL_CLASSES.integer : classifyCell(cell))
  }

  getCount(...cellClasses: CellClass[]): number {
    return cellClasses.reduce((sum, cellClass) => sum + (this.counts[CELL_CLASSES[cellClass]] ?? 0), 0)
  }

  /** Returns the type that at least 90% of the cells parse as, or undefined if there are no cells. */
  getType(): ColumnType | undefined {
    const totalCount = this.counts.reduce((sum, count) => sum + count, 0)
    if (totalCount === 0) return undefined
    const numberCount =
      this.getCount('integer', 'ambiguousPointNumber', 'ambiguousCommaNumber') +
      Math.max(this.getCount('pointNumber'), this.getCount('commaNumber'))
    const dateCount =
      this.getCount('isoDate', 'ambiguousDate', 'otherDate') +
      Math.max(this.getCount('dayFirstDate'), this.getCount('monthFirstDate'))
    if (isDominantCount(numberCount, totalCount)) return 'number'
    if (isDominantCount(dateCount, totalCount)) return 'date'
    return isDominantCount(this.getCount('boolean'), totalCount) ? 'boolean' : 'text'
  }
}
