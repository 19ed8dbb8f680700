import type { MessagePort } from 'node:worker_threads'
import type { FieldSelection } from '../../../util/json-stream/selector.ts'
import type { JsonPart } from '../../../util/json-stream/splitter.ts'

export interface FileSelection {
  path: string
  fields: FieldSelection
}

export interface WorkerInput {
  files: FileSelection[]
  port: MessagePort
  /** Element 0 is the number of messages posted to `port`. */
  messageCount: Int32Array
}

/** The parts of each file, in order, are followed by `end` or `error`. */
export type WorkerMessage = JsonPart | { type: 'end' } | { type: 'error' }
