import type { PackedBatch } from '../packed-batch.ts'
import type { ScanRequest, ScanSummary } from '../scan.ts'

/** The worker waits while this many messages are unprocessed, which bounds the memory. */
export const MAX_PENDING_MESSAGES = 8

export interface WorkerInput {
  request: ScanRequest
  /** Shared. Its only element is the number of unprocessed messages. */
  pendingCount: Int32Array
}

/** `errorMessage` is that of a `DataFileError`. Any other error is the worker's `error` event. */
export type WorkerMessage = { batches: PackedBatch[] } | { summary: ScanSummary } | { errorMessage: string }
