import type { EngineRun, ParseResult } from '../model/evidence.ts'
import type { ParseContext, ResultFile, ResultReader } from '../model/reader.ts'
import { suspendYoungGenerationGrowth } from '../util/young-generation.ts'
import { type FileContent, parseContent } from './file-loader.ts'
import { READERS } from './registry.ts'
import {
  classifyUnparsedJson,
  classifyUnparsedText,
  detectByproductPath,
  detectGateOutput
} from './unparsed-files.ts'

const LARGE_TEXT_LENGTH = 2 ** 23

const tryReader = async (
  reader: ResultReader,
  file: ResultFile,
  context: ParseContext
): Promise<ParseResult | undefined> =>
  reader.detectFormat(file) ? reader.parseResults(file, context) : undefined

async function parseWithFirstMatch(
  readers: readonly ResultReader[],
  file: ResultFile,
  context: ParseContext
): Promise<ParseResult | undefined> {
  for (const reader of readers) {
    const parseResult = await tryReader(reader, file, context)
    if (parseResult) return parseResult
  }
  return undefined
}

/** A whole-file format takes precedence, because it may quote another engine's log. */
async function parseText(file: ResultFile, context: ParseContext): Promise<ParseResult | undefined> {
  const wholeFileReaders = READERS.filter(({ supportsMixedLogs }) => !supportsMixedLogs)
  const wholeFileResult = await parseWithFirstMatch(wholeFileReaders, file, context)
  if (wholeFileResult) return wholeFileResult

  const logResults: ParseResult[] = []
  for (const reader of READERS) {
    const parseResult = reader.supportsMixedLogs ? await tryReader(reader, file, context) : undefined
    if (parseResult) logResults.push(parseResult)
  }
  const runs = logResults.flatMap((result): EngineRun[] => (result.is === 'result' ? result.runs : []))
  // One reader's error must block even if another reader parsed runs from the same log.
  return (
    logResults.find(({ is }) => is === 'unreadable') ??
    (runs.length > 0 ? { is: 'result', runs } : logResults.find(({ is }) => is !== 'result'))
  )
}

/** Parses `content` with the matching readers, or else classifies it as unreadable or as not a result. */
export async function detectAndParseResults(
  content: FileContent,
  context: ParseContext
): Promise<ParseResult> {
  const path = context.file
  if ('errorReason' in content) {
    if (content.parseLines) return content.parseLines()
    return {
      is: 'unreadable',
      message: `The file ${content.errorReason}. Check the file, or change "results".`
    }
  }
  if ('text' in content) {
    const { text, error } = content
    using _suspension = text.length > LARGE_TEXT_LENGTH ? suspendYoungGenerationGrowth() : undefined
    return (
      (await parseText({ format: 'text', path, text }, context)) ?? classifyUnparsedText(path, text, error)
    )
  }
  const document = content.value
  // An empty array is also a custom result with no records.
  const byproduct = Array.isArray(document) && document.length === 0 && detectByproductPath(path)
  if (byproduct) return byproduct
  // Double-encoded JSON: json.dump() was called on serialized text.
  if (typeof document === 'string') return detectAndParseResults(parseContent(document), context)
  return (
    detectGateOutput(document) ??
    (await parseWithFirstMatch(READERS, { format: 'json', path, document }, context)) ??
    classifyUnparsedJson(path, document)
  )
}
