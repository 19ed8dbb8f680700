import { memoizeValue } from '../../util/memoize.ts'
import { sanitizeLine } from '../../util/sanitize.ts'

/**
 * Backslashes do not stop GitHub from converting text to mentions, references and links; a code span does.
 * Every word that does not match this pattern is therefore put in a code span.
 */
const createLiteralWordPattern = (alphanumeric: string, mark: string): RegExp =>
  new RegExp(
    String.raw`^(?:[${alphanumeric}${mark}%+=,.;'"()/?…-]|(?<=[${alphanumeric}])_(?=[${alphanumeric}])|(?<=[${alphanumeric}]):(?=\d+[).,;]*$))*:?$|^[<>]=?$`,
    'u'
  )
const ASCII_LITERAL_WORD = createLiteralWordPattern('A-Za-z0-9', '')
/** Compiling the Unicode classes takes several milliseconds, so it is deferred until a word needs them. */
const getUnicodeLiteralWord = memoizeValue(() => createLiteralWordPattern('\\p{L}\\p{N}', '\\p{M}'))

const isLiteralWord = (word: string): boolean =>
  ASCII_LITERAL_WORD.test(word) || (/[^ -~]/.test(word) && getUnicodeLiteralWord().test(word))

const AUTOLINK = /www\.|(?:gh|cve)-\d|ghsa-|(?<![a-z\d])(?=\d*[a-f])[\da-f]{7,40}(?![a-z\d])/i
/** Text that needs no escaping unless it has an `AUTOLINK`, as most names of checks. */
const PLAIN_WORDS = /^[a-z](?:[ _]?[a-z\d])*$/i
const BLOCK_MARKER = /^(?:[-+=>]+=?|\d+[.)]|:)$/

export type MarkdownContext = 'cell' | 'line'

function renderCodeSpan(text: string, context: MarkdownContext): string {
  if (!/[`|]/.test(text)) return `\`${text}\``
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0)
  const fence = '`'.repeat(longestRun + 1)
  const padding = longestRun > 0 ? ' ' : ''
  // Parsers disagree on a backslash before an escaped pipe, so a zero-width space separates the two.
  const body = context === 'cell' ? text.replaceAll('\\|', '\\\u200b|').replaceAll('|', '\\|') : text
  return `${fence}${padding}${body}${padding}${fence}`
}

/** Renders `text` as one code span. */
export function escapeAsCode(text: string, context: MarkdownContext): string {
  const line = sanitizeLine(text)
  return line && renderCodeSpan(line, context)
}

/** Renders `text` literally, with code spans only around the words that Markdown would interpret. */
export function escapeAsText(text: string, context: MarkdownContext): string {
  if (PLAIN_WORDS.test(text) && !AUTOLINK.test(text)) return text
  const parts: string[] = []
  let unsafeWords: string[] = []
  const flushUnsafeWords = (): void => {
    if (unsafeWords.length > 0) parts.push(renderCodeSpan(unsafeWords.join(' '), context))
    unsafeWords = []
  }
  for (const [index, word] of sanitizeLine(text).split(' ').entries()) {
    if (isLiteralWord(word) && !AUTOLINK.test(word) && !(index === 0 && BLOCK_MARKER.test(word))) {
      flushUnsafeWords()
      parts.push(word)
    } else unsafeWords.push(word)
  }
  flushUnsafeWords()
  return parts.join(' ')
}
