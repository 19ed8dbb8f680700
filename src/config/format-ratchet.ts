import { dump, load } from 'js-yaml'
import type { RatchetEntry } from '../model/ratchet.ts'
import { toArray, toObject } from '../util/json.ts'
import { compareText } from '../util/format.ts'

/** Existing files are recognized by this exact text, so it must not change. */
const HEADER = '# Known failures, each tolerated up to a ceiling and a date. Kept by "dq-gate ratchet".'

/** The source lines of one entry. */
interface EntryBlock {
  /** Comments that a blank line separates from the entry. They are kept if the entry is removed. */
  detachedComments: string[]
  /** The comments directly above the entry. */
  leadingComments: string[]
  lines: string[]
}

const isBlankLine = (line: string): boolean => line.trim() === ''
const isCommentLine = (line: string): boolean => /^\s*#/.test(line)
const isDetachedLine = (line: string): boolean =>
  !isCommentLine(line) || line === HEADER || line.includes('yaml-language-server:')

function splitEntries(text: string): { blocks: EntryBlock[]; trailingLines: string[] } {
  const indent = /^( *)-(\s|$)/m.exec(text)?.[1] ?? ''
  const blocks: EntryBlock[] = []
  let pendingLines: string[] = []
  for (const rawLine of text.trimEnd().split(/\r\n?|\n/)) {
    const line = rawLine.startsWith(indent) ? rawLine.slice(indent.length) : rawLine
    if (/^-(\s|$)/.test(line)) {
      const leadingComments = pendingLines.splice(pendingLines.findLastIndex(isDetachedLine) + 1)
      blocks.push({ detachedComments: pendingLines, leadingComments, lines: [line] })
      pendingLines = []
    } else if (blocks.length > 0 && /^(\s+\S|[^#.\s])/.test(line)) {
      blocks.at(-1)?.lines.push(...pendingLines, line)
      pendingLines = []
    } else if (isCommentLine(line) || isBlankLine(line) || line === '---') pendingLines.push(line)
  }
  return { blocks, trailingLines: pendingLines }
}

export function formatRatchetEntry({ check_id, max_failures, until, reason }: RatchetEntry): string {
  // The YAML core schema parses an unquoted date as a string, so `until` needs no quotes.
  const line = dump(
    { check_id, max_failures, until, reason },
    { flowLevel: 0, lineWidth: -1, flowBracketPadding: true, skipInvalid: true }
  )
  return `- ${line.trim().replace(`until: '${until}'`, `until: ${until}`)}`
}

/** Also false if `text` has an alias of an anchor in another entry, which may be moved or removed. */
function matchesMaxFailures(text: string, { max_failures }: RatchetEntry): boolean {
  try {
    return toObject(toArray(load(text))[0]).max_failures === max_failures
  } catch {
    return false
  }
}

/** Returns the source of `entry` with `max_failures` updated, or a new line if the source cannot be edited. */
function rewriteEntry(entry: RatchetEntry, { lines }: EntryBlock): string {
  const text = lines.join('\n')
  const updatedText = text.replace(/(?<=\bmax_failures["']?: *)\d+/, String(entry.max_failures))
  return (
    [text, updatedText].find((candidate) => matchesMaxFailures(candidate, entry)) ?? formatRatchetEntry(entry)
  )
}

/** Formats `entries` sorted by `check_id`. An entry in `previousText` keeps its layout and comments. */
export function formatRatchet(
  entries: RatchetEntry[],
  previousEntries: RatchetEntry[],
  previousText: string
): string {
  const { blocks, trailingLines } = splitEntries(previousText.trim() === '' ? HEADER : previousText)
  const headerLines = (blocks[0]?.detachedComments ?? trailingLines).splice(0)
  const retainedIds = new Set(entries.map(({ check_id }) => check_id))
  const blocksById = new Map<string, EntryBlock>()
  const unattachedComments: string[] = []
  for (const [index, block] of blocks.entries()) {
    const id = previousEntries[index]?.check_id ?? ''
    unattachedComments.push(...block.detachedComments)
    if (retainedIds.has(id)) blocksById.set(id, { ...block, detachedComments: unattachedComments.splice(0) })
  }
  const lines = entries
    .toSorted((a, b) => compareText(a.check_id, b.check_id))
    .flatMap((entry) => {
      const block = blocksById.get(entry.check_id)
      return block
        ? [...block.detachedComments, ...block.leadingComments, rewriteEntry(entry, block)]
        : formatRatchetEntry(entry)
    })
  // Without a blank line, the next run would parse the header as a leading comment of the first entry.
  const separatorLines = isDetachedLine(headerLines.at(-1) ?? '') ? [] : ['']
  const text = `${[headerLines, separatorLines, lines, unattachedComments, trailingLines].flat().join('\n').trim()}\n`
  return previousText.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text
}
