import type { ParseResult } from '../model/evidence.ts'
import type { Byproduct, ErrorSignature } from '../model/reader.ts'
import { STATE_TITLE } from '../model/stored-formats.ts'
import { describeJsonError, parseJson, toObject } from '../util/json.ts'
import { READERS } from './registry.ts'
import { isTruncatedPrefix, TRACEBACK } from './shared/parsing.ts'

const INCOMPLETE_STEP_FIX = 'Check that the step that writes it completed.'

const createUnreadableResult = (message: string): ParseResult => ({ is: 'unreadable', message })

const createUnknownFormatResult = (format: 'JSON' | 'JSON Lines' | 'XML' | 'text'): ParseResult => ({
  is: 'other',
  isUnknownFormat: format !== 'text',
  description: `${format} in no supported result format`,
  fix: `Supported formats: ${READERS.map(({ displayName }) => displayName).join(', ')}.`
})

const toByproductResult = ({ description, fix }: Byproduct): ParseResult => ({
  is: 'other',
  description,
  fix
})

/** Detects a reader's `resultKeys` in JSON, in a Python literal or escaped inside a JSON string. */
function detectWrappedResults(text: string): ParseResult | undefined {
  const keys = READERS.flatMap(({ resultKeys = [] }) => resultKeys).map((key) => RegExp.escape(key))
  if (!new RegExp(`["'](?:${keys.join('|')})\\\\?["']:`, 'i').test(text)) return undefined
  return createUnreadableResult(
    'The file contains results wrapped in another structure. Save each result unmodified in a separate file. Write custom records as a JSON array or as JSON Lines.'
  )
}

function detectErrorOutput(text: string): ParseResult | undefined {
  const hasTraceback = text.includes(TRACEBACK) || isTruncatedPrefix(TRACEBACK, text)
  if (hasTraceback || /: (command )?not found$|^Killed$/m.test(text)) {
    return createUnreadableResult(
      'The file contains crash output and no results. Fix the error in it and rerun the engine.'
    )
  }
  const signatures = READERS.flatMap(({ errorSignatures = [] }): ErrorSignature[] => errorSignatures)
  const signature = signatures.find(({ pattern }) => pattern.test(text))
  return signature && createUnreadableResult(signature.message)
}

const isJsonLines = (text: string): boolean =>
  text.split('\n').every((line) => !line.trim() || 'value' in parseJson(line))

/** Detects dq-gate's state file and manifests. A manifest has a version and a verdict, so it resembles a report. */
export function detectGateOutput(document: unknown): ParseResult | undefined {
  const { document: title, sha256, checked_at, tables } = toObject(document)
  if (title === STATE_TITLE)
    return { is: 'other', description: `a ${STATE_TITLE}`, fix: 'Pass it as "state" instead.' }
  if (!sha256 || !checked_at || !tables) return undefined
  return {
    is: 'other',
    description: 'the manifest of a data file',
    fix: 'List the data file under "files" in the policy.'
  }
}

const listByproducts = (): Byproduct[] => READERS.flatMap(({ byproducts = [] }) => byproducts)

export function detectByproductPath(path: string): ParseResult | undefined {
  const byproduct = listByproducts().find(({ pathPattern }) => pathPattern.test(path))
  return byproduct && toByproductResult(byproduct)
}

export function classifyUnparsedJson(path: string, document: unknown): ParseResult {
  // A process id or an exit code in a text file is also valid JSON.
  const isText = typeof document !== 'object' && !/\.json$/i.test(path)
  return (
    detectWrappedResults(JSON.stringify(document)) ??
    detectByproductPath(path) ??
    createUnknownFormatResult(isText ? 'text' : 'JSON')
  )
}

const isXml = (path: string, text: string): boolean => /\.xml$/i.test(path) || /^\s*<\?xml\s/.test(text)

/** Classifies text that no reader parsed: 'unreadable' if it may be a corrupt or failed result, else 'other'. */
export function classifyUnparsedText(path: string, text: string, jsonError: SyntaxError): ParseResult {
  const byproductResult = detectByproductPath(path)
  if (byproductResult) return byproductResult
  if (text.trim() === '') {
    return /\.(json|jsonl|ndjson|log|txt|out|xml)$/i.test(path)
      ? createUnreadableResult(`The file is empty. ${INCOMPLETE_STEP_FIX}`)
      : { is: 'other', description: 'empty', fix: INCOMPLETE_STEP_FIX }
  }
  const isJsonExpected = /\.(json|jsonl|ndjson)$/i.test(path) || /^\s*(\[\s*)?\{\s*"/.test(text)
  if (isJsonExpected && !isJsonLines(text))
    return createUnreadableResult(`The file ${describeJsonError(text, jsonError)}. ${INCOMPLETE_STEP_FIX}`)
  const errorResult = isJsonExpected ? undefined : detectErrorOutput(text)
  if (errorResult) return errorResult
  // An engine's log may quote its results, so this precedes the test for result keys.
  const byproductByText = listByproducts().find(({ textPattern }) => textPattern?.test(text))
  if (byproductByText) return toByproductResult(byproductByText)
  const wrappedResult = detectWrappedResults(text)
  if (wrappedResult) return wrappedResult
  return /\.(zip|gz|tgz|tar|bz2|xz|zst)$/i.test(path)
    ? createUnreadableResult('The file is an archive, which may contain results. Extract it first.')
    : createUnknownFormatResult(isJsonExpected ? 'JSON Lines' : isXml(path, text) ? 'XML' : 'text')
}
