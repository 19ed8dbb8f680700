import type { RejectedRows } from '../model/data-format.ts'
import { memoizeByKey } from '../util/memoize.ts'
import { findSortedIndex, mergeDistinctNumbers } from '../util/sorted-numbers.ts'

/**
 * Maps each id in `rejectedIdLists` to the labels of all `failures` that list it. It takes 12 bytes per row, and
 * unlike a `Map` has no limit of 2^24 entries.
 */
export function buildFailedTestLabels(
  rejectedIdLists: number[][],
  failures: [label: string, rowIds: number[]][]
): RejectedRows['failedTests'] {
  const rejectedIds = mergeDistinctNumbers(rejectedIdLists)
  const texts = ['']
  const textIndexes = new Uint32Array(rejectedIds.length)
  for (const [label, rowIds] of failures) {
    const appendLabel = memoizeByKey(
      (textIndex: number) => texts.push(textIndex === 0 ? label : `${texts[textIndex]}; ${label}`) - 1
    )
    for (const rowId of rowIds) {
      const index = findSortedIndex(rejectedIds, rowId)
      if (index !== -1) textIndexes[index] = appendLabel(textIndexes[index] as number)
    }
  }
  const getText = (index: number): string => texts[textIndexes[index] as number] as string
  return {
    size: rejectedIds.length,
    has: (rowId) => findSortedIndex(rejectedIds, rowId) !== -1,
    get(rowId) {
      const index = findSortedIndex(rejectedIds, rowId)
      return index === -1 ? undefined : getText(index)
    },
    *[Symbol.iterator]() {
      for (const [index, rowId] of rejectedIds.entries()) yield [rowId, getText(index)]
    }
  }
}
