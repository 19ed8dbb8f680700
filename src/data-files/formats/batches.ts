import { setImmediate } from 'node:timers/promises'
import type { RowBatch } from '../../model/data-table.ts'

export const createEmptyBatch = (columnCount: number): RowBatch => ({
  rowIds: [],
  columns: Array.from({ length: columnCount }, () => [])
})

/** Runs the event loop after each item of a synchronous source, so that a long scan does not block timers and signals. */
export async function* iterateAsync<Item>(items: Iterable<Item>): AsyncGenerator<Item> {
  for (const item of items) {
    yield item
    await setImmediate()
  }
}
