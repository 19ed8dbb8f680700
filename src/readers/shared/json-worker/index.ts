import workerProgram from '../../../generated/json-worker.cjs'
import { buildDocument, type Container } from '../../../util/json-stream/builder.ts'
import type { JsonPart } from '../../../util/json-stream/splitter.ts'
import type { FileSelection, WorkerInput, WorkerMessage } from './protocol.ts'

/** A blocked thread cannot observe that the worker failed to start or ran out of memory. */
const MESSAGE_TIMEOUT_MS = 10_000

/**
 * Starts to select the fields of each of `files` in a worker thread. The returned function blocks while it parses them,
 * and returns the documents that precede the first error.
 */
export function startJsonWorker(files: FileSelection[]): () => Container[] {
  // A static import would load the module at start-up.
  const { MessageChannel, receiveMessageOnPort, Worker } = process.getBuiltinModule('node:worker_threads')
  const { port1: receivingPort, port2: port } = new MessageChannel()
  const messageCount = new Int32Array(new SharedArrayBuffer(4))
  const workerData: WorkerInput = { files, port, messageCount }
  new Worker(workerProgram.source, { eval: true, execArgv: [], workerData, transferList: [port] })
    .on('error', () => undefined)
    .unref()
  let receivedCount = 0
  const receiveParts = (emit: (part: JsonPart) => void): void => {
    for (;;) {
      Atomics.wait(messageCount, 0, receivedCount++, MESSAGE_TIMEOUT_MS)
      const message = receiveMessageOnPort(receivingPort)?.message as WorkerMessage | undefined
      if (!message || message.type === 'error') throw new SyntaxError('The worker did not finish')
      if (message.type === 'end') return
      emit(message)
    }
  }
  return () => {
    const documents: Container[] = []
    for (let document; documents.length < files.length && (document = buildDocument(receiveParts));)
      documents.push(document)
    return documents
  }
}
