import { checkFreshness } from '../../evaluation/datasets/freshness.ts'
import { isFutureTimestamp } from '../../evaluation/timestamps.ts'
import { formatCount } from '../../util/format.ts'
import { INVALID_TIME_TEXT, type RowValidator, type ValidatorContext } from './validator.ts'

export async function createFreshnessValidator({
  test,
  table,
  columns: [column = ''],
  columnIndexes: [columnIndex = 0],
  now
}: ValidatorContext): Promise<RowValidator> {
  const parseCell = await table.getTimeParser(column)
  let newestTime: number | undefined
  let ignoredCount = 0
  return {
    onBatch({ columns }) {
      for (const cell of columns[columnIndex] ?? []) {
        if (cell === null) continue
        const time = parseCell(cell)
        if (Number.isNaN(time) || isFutureTimestamp(time, now)) ignoredCount++
        else newestTime = Math.max(time, newestTime ?? time)
      }
    },
    getResult() {
      const { passed, message, miss } = checkFreshness(newestTime, test.max_age ?? '', now)
      const hint =
        ignoredCount > 0
          ? `. In ${formatCount(ignoredCount, 'row')}, the value ${INVALID_TIME_TEXT}, or is in the future`
          : ''
      return { failureCount: passed ? 0 : 1, message: message + hint, miss, newestTime }
    }
  }
}
