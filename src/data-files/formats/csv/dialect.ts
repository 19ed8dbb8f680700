import type { CsvOptions } from '../../../model/csv-options.ts'
import type { Snapshot } from '../../../model/data-format.ts'
import { type FileTest, getTestColumns } from '../../../model/files.ts'
import { DataFileError } from '../../errors.ts'
import { hasGzipSignature } from '../byte-stream.ts'
import { listQueryNames } from '../sql-tokens.ts'
import { resolveEncoding } from '../text-stream.ts'
import { countReferences, type CsvHeader, resolveHeader, type SampleRecord } from './header.ts'
import {
  createNulError,
  createUnsupportedFormatError,
  getRecordKind,
  MAX_RECORD_LENGTH,
  readCsvText
} from './records.ts'
import { type CsvSyntax, CsvTokenizer, readRecord, type RecordChunk } from './tokenizer.ts'

export interface CsvDialect extends CsvSyntax, CsvHeader {
  encoding?: string
}

export interface DetectedDialect {
  dialect: CsvDialect
  /** The first records of the file. */
  sampleChunk: RecordChunk
}

interface Sample {
  text: string
  isWholeFile: boolean
}

const DELIMITERS = [',', ';', '\t', '|']
/** The first line by which Excel declares the delimiter. */
const DELIMITER_DECLARATION = /^sep=(.)(?=[\r\n])/i
const MARKUP_OR_JSON = /^\s*(?:<[?!a-z]|\[?\s*\{\s*")/i
/** The number of rows that determine the delimiter. */
const SAMPLE_ROWS = 100

/** Returns, in lower case, the columns of `tests` and every identifier in their queries. */
export const listReferencedNames = (tests: FileTest[]): Set<string> =>
  new Set(
    tests
      .flatMap((test) => [...getTestColumns(test), ...listQueryNames(test.query ?? '')])
      .map((name) => name.toLowerCase())
  )

const getSampleLineCount = ({ header }: CsvOptions): number =>
  SAMPLE_ROWS + (typeof header === 'number' ? header : 0)

async function readSample({ path, header }: Snapshot, options: CsvOptions): Promise<Sample> {
  const { name } = await resolveEncoding(path, options.encoding)
  // A binary file is not an encoding error.
  if (!name.startsWith('utf-16') && !hasGzipSignature(header) && header.includes(0))
    throw createNulError(header.toString('latin1', 0, header.indexOf(0)), 1)
  let [text, lineCount] = ['', 0]
  for await (const chunk of readCsvText(path, options.encoding)) {
    const isSufficient = lineCount > getSampleLineCount(options) || text.length > MAX_RECORD_LENGTH
    if (isSufficient && chunk.text) return { text, isWholeFile: false }
    text += chunk.text
    lineCount += chunk.text.match(/\r\n?|\n/g)?.length ?? 0
  }
  return { text, isWholeFile: true }
}

function listSampleRecords(chunk: RecordChunk, maxCount: number): SampleRecord[] {
  const records: SampleRecord[] = []
  const firstIndex = DELIMITER_DECLARATION.test(chunk.text) ? 1 : 0
  for (let index = firstIndex; index < chunk.recordCount && records.length < maxCount; index++)
    if (getRecordKind(chunk, index) === 'filled')
      records.push({ cells: readRecord(chunk, index), line: chunk.lines[index] as number })
  return records
}

interface Candidate extends DetectedDialect {
  /** The header has several cells, and most rows have as many. */
  isTabular: boolean
  /** Compared in order; higher is better. */
  ranks: number[]
}

function evaluateSyntax(
  sample: Sample,
  syntax: CsvSyntax,
  options: CsvOptions,
  referencedNames: Set<string>
): Candidate {
  const sampleChunk = new CsvTokenizer(syntax).tokenize(sample.text, 1, sample.isWholeFile)
  const records = listSampleRecords(sampleChunk, getSampleLineCount(options))
  const csvHeader = resolveHeader(records, options.header, referencedNames)
  const { header, headerLine, headerError } = csvHeader
  if (!syntax.skipsSpaces && header.length > 1 && header.slice(1).every((name) => name.startsWith(' ')))
    return evaluateSyntax(sample, { ...syntax, skipsSpaces: true }, options, referencedNames)
  const rows = records.filter(({ line }) => line > headerLine)
  const matchingCount = rows.filter(({ cells }) => cells.length === header.length).length
  const isTabular = header.length > 1 && matchingCount * 2 >= rows.length
  const isSplit = header.length > 1 || headerError !== undefined
  const ranks = [
    countReferences(header, referencedNames),
    Number(isTabular),
    Number(isSplit),
    Number(!headerError),
    header.length > 1 ? matchingCount - rows.length : 0,
    -headerLine
  ]
  return { dialect: { ...syntax, ...csvHeader, encoding: options.encoding }, sampleChunk, isTabular, ranks }
}

const compareCandidates = (left: Candidate, right: Candidate): number =>
  right.ranks.map((rank, index) => rank - (left.ranks[index] as number)).find(Boolean) ?? 0

/** Applies the file's `csv` options, and detects the rest. Rejects if two delimiters fit the file equally well. */
export async function detectDialect(snapshot: Snapshot): Promise<DetectedDialect> {
  const { csv: options = {}, tests } = snapshot.policy
  const sample = await readSample(snapshot, options)
  if (MARKUP_OR_JSON.test(sample.text)) throw createUnsupportedFormatError()
  const declaredDelimiter = options.delimiter ?? DELIMITER_DECLARATION.exec(sample.text)?.[1]
  const referencedNames = listReferencedNames(tests ?? [])
  // A delimiter that does not occur yields one column, as the first does.
  const delimiters = declaredDelimiter
    ? [declaredDelimiter]
    : DELIMITERS.filter((delimiter, index) => index === 0 || sample.text.includes(delimiter))
  const [best, runnerUp] = delimiters
    .map((delimiter) => evaluateSyntax(sample, { delimiter, skipsSpaces: false }, options, referencedNames))
    .sort(compareCandidates) as [Candidate, ...Candidate[]]
  if (runnerUp?.isTabular && compareCandidates(best, runnerUp) === 0) {
    const [first, second] = [best, runnerUp].map(({ dialect }) => JSON.stringify(dialect.delimiter))
    throw new DataFileError(`The separator could be ${first} or ${second}. Set "csv.delimiter"`)
  }
  return best
}
