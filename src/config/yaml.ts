import {
  constructFromEvents,
  CORE_SCHEMA,
  type Event,
  EVENT_ID,
  getScalarValue,
  mergeTag,
  parseEvents,
  YAMLException
} from 'js-yaml'
import { ConfigError, type ConfigErrorDetail } from '../model/settings.ts'

export type YamlPath = readonly (string | number)[]

export interface YamlFile {
  name: string
  /** Null for an empty file. */
  value: unknown
  /** Returns the line of the key or list item at `path`, or of its nearest existing ancestor. */
  getLineNumber(path: YamlPath): number
}

/** Returns a function from a path to its offset in `text`. The children of a node are indexed on first use. */
function createOffsetFinder(events: Event[], text: string): (path: YamlPath) => number {
  const skipNode = (start: number): number => {
    let index = start
    let depth = 0
    do {
      const type = events[index++]?.type ?? EVENT_ID.POP
      if (type === EVENT_ID.MAPPING || type === EVENT_ID.SEQUENCE) depth++
      else if (type === EVENT_ID.POP) depth--
    } while (depth > 0)
    return index
  }
  const childrenByParent = new Map<number, Map<string, number>>()
  const getChildren = (parent: number): Map<string, number> => {
    const children = childrenByParent.get(parent) ?? new Map<string, number>()
    const type = events[parent]?.type
    if (childrenByParent.has(parent) || (type !== EVENT_ID.MAPPING && type !== EVENT_ID.SEQUENCE))
      return children
    for (
      let index = parent + 1, event;
      (event = events[index]) && event.type !== EVENT_ID.POP;
      index = skipNode(index)
    ) {
      if (type === EVENT_ID.SEQUENCE) children.set(String(children.size), index)
      else {
        if (event.type === EVENT_ID.SCALAR) children.set(getScalarValue(text, event), index)
        index = skipNode(index)
      }
    }
    childrenByParent.set(parent, children)
    return children
  }
  const getOffset = (event: Event | undefined): number =>
    !event
      ? -1
      : 'start' in event
        ? event.start
        : 'valueStart' in event
          ? event.valueStart
          : 'anchorStart' in event
            ? event.anchorStart
            : -1

  return (path) => {
    let node = 1
    let offset = getOffset(events[node])
    for (const segment of path) {
      const child = getChildren(node).get(String(segment))
      if (child === undefined) break
      offset = Math.max(offset, getOffset(events[child]))
      node = events[node]?.type === EVENT_ID.MAPPING ? child + 1 : child
    }
    return offset
  }
}

function createLineFinder(text: string): (offset: number) => number {
  const lineEndOffsets = Array.from(text.matchAll(/\r\n?|\n/g), (match) => match.index)
  return (offset) => {
    let [low, high] = [0, lineEndOffsets.length]
    while (low < high) {
      const middle = (low + high) >> 1
      if ((lineEndOffsets[middle] ?? 0) < offset) low = middle + 1
      else high = middle
    }
    return low + 1
  }
}

/** Matched against the error's line and the previous line, because the parser often reports the line after the cause. */
const SYNTAX_HINTS: [RegExp, string][] = [
  [/\u00a0/, 'Replace the non-breaking spaces there with plain ones.'],
  [/^```/m, 'Remove the lines with ``` that came from a Markdown page.'],
  [/^ *\t/m, 'Indent with spaces.'],
  [/[:[,-]\s*[@*]/, 'Put a value that starts with @ or * in quotes.']
]

function describeSyntaxError(name: string, text: string, { reason, mark }: YAMLException): ConfigErrorDetail {
  const line = mark?.line ?? 0
  const nearbyText = text
    .split(/\r\n?|\n/)
    .slice(Math.max(0, line - 1), line + 1)
    .join('\n')
  const hint = reason.includes('duplicate')
    ? 'Merge the two keys into one.'
    : (SYNTAX_HINTS.find(([pattern]) => pattern.test(nearbyText))?.[1] ??
      'Check the indentation, brackets and quotes there.')
  return { message: `this is not valid YAML (${reason}). ${hint}`, location: { file: name, line: line + 1 } }
}

export function parseYaml(name: string, text: string): YamlFile {
  try {
    const events = parseEvents(text, {})
    const schema = CORE_SCHEMA.withTags(mergeTag)
    const [value = null, ...otherDocuments] = constructFromEvents(events, {
      source: text,
      schema,
      maxAliases: 1000
    })
    if (otherDocuments.some((document) => document !== null)) {
      throw new ConfigError(
        `${name}: the file contains several YAML documents. Remove the "---" between them.`
      )
    }
    const [getOffset, findLineNumber] = [createOffsetFinder(events, text), createLineFinder(text)]
    return { name, value, getLineNumber: (path) => findLineNumber(getOffset(path)) }
  } catch (error) {
    throw error instanceof YAMLException ? new ConfigError(describeSyntaxError(name, text, error)) : error
  }
}
