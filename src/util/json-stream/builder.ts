import { decodeText } from '../files.ts'
import { type JsonObject, parseJson } from '../json.ts'
import type { JsonPart } from './splitter.ts'

export type Container = JsonObject | unknown[]

interface OpenContainer {
  container: Container
  key?: string
  hasMembers: boolean
}

function parseBytes(bytes: Uint8Array): unknown {
  const parsed = parseJson(decodeText(bytes))
  if ('error' in parsed) throw parsed.error
  return parsed.value
}

function appendMembers(target: OpenContainer, members: Container): void {
  const { container } = target
  if (Array.isArray(container)) for (const element of members as unknown[]) container.push(element)
  else Object.assign(container, members)
  target.hasMembers = true
}

/** Builds the document whose parts `emitParts` emits. Returns undefined after a `SyntaxError`. */
export function buildDocument(emitParts: (emit: (part: JsonPart) => void) => void): Container | undefined {
  const documents: Container[] = []
  const parents: OpenContainer[] = []
  let current: OpenContainer = { container: documents, hasMembers: false }
  const addPart = (part: JsonPart): void => {
    if (part.type === 'members') return appendMembers(current, parseBytes(part.bytes) as Container)
    if (part.type === 'open') {
      parents.push(current)
      // Without a prototype, the key "__proto__" is an ordinary member, as it is for JSON.parse.
      const container = part.isArray ? [] : (Object.create(null) as JsonObject)
      current = { container, key: part.key && (parseBytes(part.key) as string), hasMembers: false }
      return
    }
    const { container, key, hasMembers } = current
    current = parents.pop() as OpenContainer
    if (!Array.isArray(container)) Object.setPrototypeOf(container, Object.prototype)
    if (hasMembers || !part.shouldOmitIfEmpty)
      appendMembers(current, key === undefined ? [container] : { [key]: container })
  }
  try {
    emitParts(addPart)
    return documents[0]
  } catch (error) {
    if ((error as Error).name !== 'SyntaxError') throw error
    return undefined
  }
}
