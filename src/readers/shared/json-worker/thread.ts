// The entry point of the worker thread. scripts/generate.ts bundles it into a string.
import { readSync } from 'node:fs'
import { workerData } from 'node:worker_threads'
import { splitJson } from '../../../util/json-stream/splitter.ts'
import { withOpenFile } from '../../../util/open-file.ts'
import type { WorkerInput, WorkerMessage } from './protocol.ts'

const { files, port, messageCount } = workerData as WorkerInput

function postMessage(message: WorkerMessage): void {
  // Posting a view would copy its whole buffer.
  const bytes = message.type === 'members' ? message.bytes.slice() : undefined
  port.postMessage(bytes ? { ...message, bytes } : message, bytes && [bytes.buffer])
  Atomics.add(messageCount, 0, 1)
  Atomics.notify(messageCount, 0)
}

for (const { path, fields } of files) {
  try {
    withOpenFile(path, (file) => splitJson((buffer) => readSync(file, buffer), fields, postMessage))
    postMessage({ type: 'end' })
  } catch {
    postMessage({ type: 'error' })
  }
}
