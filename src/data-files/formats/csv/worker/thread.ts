// The entry point of the worker. scripts/generate.ts bundles it into generated/csv-worker.cjs.
import { parentPort, workerData } from 'node:worker_threads'
import { DataFileError } from '../../../errors.ts'
import type { PackedBatch } from '../packed-batch.ts'
import { scanCsv } from '../scan.ts'
import { MAX_PENDING_MESSAGES, type WorkerInput, type WorkerMessage } from './protocol.ts'

/** Batches are sent once they have this much text. Each message wakes the main thread. */
const MESSAGE_TEXT_LENGTH = 2 ** 18

const { request, pendingCount } = workerData as WorkerInput

const batches: PackedBatch[] = []

const postMessage = (message: WorkerMessage, transferList: ArrayBuffer[] = []): void =>
  parentPort?.postMessage(message, transferList)

function postBatches(): void {
  while (Atomics.load(pendingCount, 0) === MAX_PENDING_MESSAGES)
    Atomics.wait(pendingCount, 0, MAX_PENDING_MESSAGES)
  Atomics.add(pendingCount, 0, 1)
  const buffers = batches.flatMap(({ rowIds, bounds }) => [rowIds.buffer, bounds.buffer] as ArrayBuffer[])
  postMessage({ batches: batches.splice(0) }, buffers)
}

function addBatch(batch: PackedBatch): void {
  batches.push(batch)
  // A scan of no column has no text, and its batches only report progress.
  if (batch.text === '' || batches.reduce((sum, { text }) => sum + text.length, 0) >= MESSAGE_TEXT_LENGTH)
    postBatches()
}

scanCsv(request, addBatch).then(
  (summary) => {
    postBatches()
    postMessage({ summary })
  },
  (error: unknown) => {
    if (!(error instanceof DataFileError)) throw error
    postMessage({ errorMessage: error.message })
  }
)
