import { statSync } from 'node:fs'
import { basename, dirname, posix, resolve } from 'node:path'
import { hasMeasurements } from '../model/dataset.ts'
import {
  type Evidence,
  type ParseResult,
  type ResultEntry,
  type ResultEntryMatch,
  getEngineRuns
} from '../model/evidence.ts'
import { MAX_CHECKS, MAX_FILES } from '../model/limits.ts'
import { COMPANION_NAMES, READERS } from './registry.ts'
import type { ParseContext, ParseOptions } from '../model/reader.ts'
import { describeJsonError } from '../util/json.ts'
import { toDisplayPath } from '../util/paths.ts'
import { compareText, formatNumber } from '../util/format.ts'
import { findFiles } from './find-files.ts'
import { type FileLoader, createFileLoader } from './file-loader.ts'
import { type CompanionScan, startCompanionScan } from './large-files.ts'
import { mergeRetries } from './merge-runs.ts'
import { excludePreviousReports } from './previous-reports.ts'
import { excludeSupersededAttempts } from './superseded-attempts.ts'
import { detectAndParseResults } from './detect-format.ts'
import { CheckLimitError } from './shared/parsing.ts'

const TOO_MANY_CHECKS: ParseResult = {
  is: 'unreadable',
  message: `The results contain more than ${formatNumber(MAX_CHECKS)} checks. Split them across several dq-gate runs.`
}

/** Records on each check and dataset of `parseResult` the file and the run that it is from. */
function assignSource(parseResult: ParseResult, file: string): ParseResult {
  for (const [runIndex, run] of (parseResult.is === 'result' ? parseResult.runs : []).entries()) {
    for (const check of run.checks) check.source = file
    if (runIndex > 0) for (const item of [run.checks, run.datasets].flat()) item.run = runIndex
    run.datasets = run.datasets
      .filter(hasMeasurements)
      .map((dataset) => ({ ...dataset, engine: run.engine, source: file }))
  }
  return parseResult
}

/** A run without a reliable timestamp is no newer than the modification time of the file at `path`. */
function assignLatestTime(parseResult: ParseResult, path: string): void {
  for (const run of getEngineRuns(parseResult)) {
    if (run.time !== undefined && run.latestTime === undefined) continue
    const modifiedAt = Math.floor(statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0)
    run.latestTime = Math.min(run.latestTime ?? Infinity, modifiedAt)
  }
}

function toUnreadableResult(error: unknown): ParseResult {
  if (error instanceof CheckLimitError) return TOO_MANY_CHECKS
  // `error.message` may quote the file's content, so only the name is shown.
  const message = `The file has an unexpected structure (${(error as Error).name}). Rerun the engine; if the error persists, report it as a dq-gate bug.`
  return { is: 'unreadable', message }
}

const LINE_FORMAT_EXTENSION = /\.(jsonl|ndjson|log)$/i

async function parseFile(
  file: string,
  loadFile: FileLoader,
  parseOptions: ParseOptions
): Promise<ParseResult> {
  const readCompanionFile: ParseContext['readCompanionFile'] = (name) => {
    const content = loadFile(name)
    if ('text' in content) return { errorReason: describeJsonError(content.text, content.error) }
    return 'errorReason' in content && content.isMissing ? undefined : content
  }
  const readCompanionText = (path: string): string | undefined => {
    const content = loadFile(path)
    return 'text' in content ? content.text : undefined
  }
  try {
    const content = loadFile(posix.basename(file))
    const parseResult = await detectAndParseResults(content, {
      file,
      ...parseOptions,
      readCompanionFile,
      readCompanionText
    })
    for (const run of parseResult.is === 'result' ? parseResult.runs : [])
      run.isWholeDocument ??= 'value' in content && !LINE_FORMAT_EXTENSION.test(file)
    return parseResult
  } catch (error) {
    return toUnreadableResult(error)
  }
}

/** Removes the fragments from the results of `files`, and yields the files that represent their combined runs. */
function* combineFragments(
  files: string[],
  parsedFiles: Map<string, ParseResult>,
  parseOptions: ParseOptions
): Generator<[string, ParseResult]> {
  const fragments = files.flatMap((file) => {
    const parseResult = parsedFiles.get(file)
    if (parseResult?.is !== 'other' || !parseResult.fragment) return []
    parsedFiles.set(file, { ...parseResult, fragment: undefined })
    return { file, ...parseResult.fragment }
  })
  for (const [combine, group] of Map.groupBy(fragments, (fragment) => fragment.combineFragments)) {
    try {
      const runsByFile = combine(
        new Map(group.map(({ file, value }) => [file, value])),
        parseOptions.showValues
      )
      for (const [file, runs] of runsByFile) yield [file, { is: 'result', runs }]
    } catch (error) {
      yield [group[0]?.file ?? '', toUnreadableResult(error)]
    }
  }
}

/** Returns the loader for the files `names` in `directory`. */
type LoaderFactory = (directory: string, names: string[]) => FileLoader

const createLoaderFactory =
  (earlyScan?: CompanionScan): LoaderFactory =>
  (directory, names) =>
    createFileLoader(
      directory,
      earlyScan?.directory === directory ? earlyScan : startCompanionScan(directory, names)
    )

/** Starts the first scan that `resultPaths` need, so that it runs while the policy and the history are loaded. */
export function startEarlyScan(resultPaths: string[], cwd: string): CompanionScan | undefined {
  for (const path of resultPaths.map((path) => resolve(cwd, path))) {
    const scan =
      startCompanionScan(dirname(path), [basename(path)]) ?? startCompanionScan(path, COMPANION_NAMES)
    if (scan) return scan
  }
  return undefined
}

/** Parses `files`, which are relative to `cwd`. */
export async function parseFiles(
  files: string[],
  cwd: string,
  parseOptions: ParseOptions,
  getLoader = createLoaderFactory()
): Promise<Evidence['parsedFiles']> {
  const parsedFiles = new Map<string, ParseResult>()
  let checkCount = 0
  const addResult = (file: string, parseResult: ParseResult): void => {
    checkCount += getEngineRuns(parseResult).reduce((sum, run) => sum + run.checks.length, 0)
    assignLatestTime(parseResult, resolve(cwd, file))
    parsedFiles.set(file, checkCount > MAX_CHECKS ? TOO_MANY_CHECKS : assignSource(parseResult, file))
  }
  for (const [directory, directoryFiles] of Map.groupBy(files, (file) => dirname(resolve(cwd, file)))) {
    const loadFile = getLoader(
      directory,
      directoryFiles.map((file) => posix.basename(file))
    )
    for (const file of directoryFiles)
      addResult(
        file,
        checkCount > MAX_CHECKS ? TOO_MANY_CHECKS : await parseFile(file, loadFile, parseOptions)
      )
    for (const [file, parseResult] of combineFragments(directoryFiles, parsedFiles, parseOptions))
      addResult(file, parseResult)
  }
  return parsedFiles
}

export const listMatchedFiles = (matches: ResultEntryMatch[]): string[] =>
  [...new Set(matches.flatMap((match) => match.files))].sort(compareText)

/** Returns one match for each of `entries`, or a single error if they match more than `MAX_FILES` files. */
export async function matchEntries(entries: ResultEntry[], cwd: string): Promise<ResultEntryMatch[]> {
  const matches = await Promise.all(entries.map((entry) => findFiles(entry, cwd)))
  const fileCount = listMatchedFiles(matches).length
  if (fileCount <= MAX_FILES) return matches
  const message = `The results lines match ${formatNumber(fileCount)} files; the limit is ${formatNumber(MAX_FILES)}. Use more specific paths.`
  const entry = { path: 'results', optional: false, allowEmpty: false }
  return [{ entry, isSingleFile: false, files: [], error: { code: 'too many files', message } }]
}

/** Resolves the relations between the parsed files: previous reports, and retries. */
export function assembleEvidence(
  files: Pick<Evidence, 'matches' | 'parsedFiles'>,
  cwd: string,
  reportFile: string | undefined
): Evidence {
  excludePreviousReports(files, reportFile && toDisplayPath(reportFile, cwd))
  excludeSupersededAttempts(files.parsedFiles)
  mergeRetries(files.parsedFiles)
  return { ...files, engineTraits: new Map(READERS.map(({ id, traits = {} }) => [id, traits])) }
}

/** Finds and parses the files that `entries` match. Errors are returned as values, never thrown. */
export async function readEvidence(
  entries: ResultEntry[],
  cwd: string,
  parseOptions: ParseOptions,
  { reportFile, earlyScan }: { reportFile?: string; earlyScan?: CompanionScan } = {}
): Promise<Evidence> {
  const matches = await matchEntries(entries, cwd)
  const parsedFiles = await parseFiles(
    listMatchedFiles(matches),
    cwd,
    parseOptions,
    createLoaderFactory(earlyScan)
  )
  return assembleEvidence({ matches, parsedFiles }, cwd, reportFile)
}
