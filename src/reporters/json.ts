import type { Report } from '../model/report.ts'

/** Small chunks are short-lived, so they are garbage-collected cheaply. */
const CHUNK_SIZE = 256

function* serializeArrayChunks(items: unknown[]): Generator<string> {
  yield '['
  for (let index = 0; index < items.length; index += CHUNK_SIZE) {
    if (index > 0) yield ','
    yield JSON.stringify(items.slice(index, index + CHUNK_SIZE)).slice(1, -1)
  }
  yield ']'
}

/**
 * Yields the output of `JSON.stringify` in chunks. One string would take several times the memory of the
 * records.
 */
export function* renderJson(report: Report): Generator<string> {
  const fields = Object.entries<unknown>(report).filter(([, value]) => value !== undefined)
  for (const [index, [key, value]] of fields.entries()) {
    yield `${index === 0 ? '{' : ','}"${key}":`
    yield* Array.isArray(value) ? serializeArrayChunks(value) : [JSON.stringify(value)]
  }
  yield '}\n'
}
