import { on } from 'node:events'
import { setImmediate } from 'node:timers/promises'
import { Worker } from 'node:worker_threads'
import workerProgram from '../../../../generated/csv-worker.cjs'
import { DataFileError } from '../../../errors.ts'
import type { PackedBatch } from '../packed-batch.ts'
import type { ScanRequest, ScanSummary } from '../scan.ts'
import type { WorkerInput, WorkerMessage } from './protocol.ts'

/** Runs `scanCsv` in a worker thread. `onBatch` runs on this thread, while the worker parses the next batches. */
export async function scanCsvInWorker(
  request: ScanRequest,
  onBatch: (batch: PackedBatch) => void
): Promise<ScanSummary> {
  const pendingCount = new Int32Array(new SharedArrayBuffer(4))
  const workerData: WorkerInput = { request, pendingCount }
  const worker = new Worker(workerProgram.source, {
    eval: true,
    execArgv: [],
    workerData,
    resourceLimits: { maxYoungGenerationSizeMb: 12 }
  })
  try {
    for await (const [message] of on(worker, 'message', { close: ['exit'] }) as AsyncIterable<
      [WorkerMessage]
    >) {
      if ('summary' in message) return message.summary
      if ('errorMessage' in message) throw new DataFileError(message.errorMessage)
      for (const batch of message.batches) onBatch(batch)
      Atomics.sub(pendingCount, 0, 1)
      Atomics.notify(pendingCount, 0)
      // Queued messages would otherwise block timers and signals.
      await setImmediate()
    }
    throw new DataFileError('The thread that read the file ended early. Check the available memory')
  } finally {
    void worker.on('error', () => undefined).terminate()
  }
}
