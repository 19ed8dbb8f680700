import type { RowBatch } from '../model/data-table.ts'
import { getEncodedBatch } from './encoded-batch.ts'

/** The queue is processed at either limit. The second bounds the memory if rows are long. */
const MAX_ROWS = 32_000
const MAX_BATCHES = 32

export interface BatchQueue {
  addBatch: (batch: RowBatch) => void
  /** Processes the remaining batches. */
  flushBatches: () => void
}

/** Groups batches for a handler that has a high cost per call, such as one that runs under a timeout. */
export function createBatchQueue(onBatches: (batches: RowBatch[]) => void): BatchQueue {
  const batches: RowBatch[] = []
  let rowCount = 0
  const flushBatches = (): void => {
    rowCount = 0
    if (batches.length > 0) onBatches(batches.splice(0))
  }
  return {
    addBatch(batch) {
      rowCount += getEncodedBatch(batch).rowIds.length
      if (batches.push(batch) >= MAX_BATCHES || rowCount >= MAX_ROWS) flushBatches()
    },
    flushBatches
  }
}
