import { statSync } from 'node:fs'
import { dirname, join, posix, resolve } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import type {
  CommandResult,
  EngineRun,
  Evidence,
  EvidenceError,
  ParseResult,
  ResultEntry,
  ResultEntryMatch
} from '../model/evidence.ts'
import { createFileLoader, type FileLoader } from './file-loader.ts'
import { combineVersions, type FileVersion, isWrongCommand, markCommandOutcomes } from './file-versions.ts'
import { assembleEvidence, listMatchedFiles, matchEntries, parseFiles } from './read-evidence.ts'
import { startCompanionScan } from './large-files.ts'
import { COMPANION_NAMES, READERS } from './registry.ts'
import type { ParseOptions } from '../model/reader.ts'

/** Attributes result files to the `run` commands that write them. */
export interface ResultTracker {
  /** Waits until a write would change the modification time of every matched file. */
  waitForNewTimestamp(): Promise<void>
  /** Parses the files that changed since the previous call. */
  readWrittenFiles(
    name: string,
    exitCode: number,
    isRetry: boolean
  ): Promise<{ result: CommandResult; hasResults: boolean; writtenRuns: EngineRun[] }>
  buildEvidence(reportFile: string | undefined): Promise<Evidence>
}

interface TrackedVersion extends FileVersion {
  file: string
  /** Caches the companion files as they were after the command. */
  loadFile: FileLoader
  lateCompanionFingerprint: string
}

const NOT_WRITTEN_ERROR: EvidenceError = {
  code: 'stale',
  message:
    'No command of "run" wrote this file. Correct the path or remove the old file. If another step wrote it, give that step\'s outcome on the results line.'
}
/** The resolution of modification times: a kernel tick, or up to 2 s on a file system that stores whole seconds. */
const getTimestampResolutionMs = (modifiedAt: number): number => (modifiedAt % 1000 === 0 ? 2000 : 20)

const LATE_COMPANION_NAMES = READERS.flatMap(({ lateCompanionFiles = [] }) => lateCompanionFiles)

function readFileState(path: string): { fingerprint: string; modifiedAt: number } {
  try {
    const { ino, size, mtimeMs } = statSync(path)
    return { fingerprint: [ino, size, mtimeMs].join(), modifiedAt: mtimeMs }
  } catch {
    return { fingerprint: '', modifiedAt: 0 }
  }
}

const getLateCompanionFingerprint = (path: string): string =>
  LATE_COMPANION_NAMES.map((name) => readFileState(join(dirname(path), name)).fingerprint).join()

const isResult = (parseResult: ParseResult): boolean =>
  parseResult.is === 'result' && !parseResult.runs.every(isWrongCommand)

/** Parses `version` again if a later command wrote a companion file that adds measurements to it. */
async function addLateCompanions(
  version: TrackedVersion,
  cwd: string,
  parseOptions: ParseOptions
): Promise<FileVersion> {
  const { file, loadFile, lateCompanionFingerprint } = version
  const path = resolve(cwd, file)
  const isCached = COMPANION_NAMES.includes(posix.basename(file))
  if (!isCached || lateCompanionFingerprint === getLateCompanionFingerprint(path)) return version
  const loadCurrentFile = createFileLoader(dirname(path))
  const parsedFiles = await parseFiles(
    [file],
    cwd,
    parseOptions,
    () => (name) => (LATE_COMPANION_NAMES.includes(name) ? loadCurrentFile : loadFile)(name)
  )
  return { ...version, parseResult: parsedFiles.get(file) ?? version.parseResult }
}

/** Parses the files that no command wrote. Their results are stale, unless a line with an outcome matches them. */
async function parseUnwrittenFiles(
  matches: ResultEntryMatch[],
  writtenFiles: Set<string>,
  cwd: string,
  parseOptions: ParseOptions
): Promise<Evidence['parsedFiles']> {
  const files = listMatchedFiles(matches).filter((file) => !writtenFiles.has(file))
  const parsedFiles = await parseFiles(files, cwd, parseOptions)
  const filesWithOutcome = new Set(listMatchedFiles(matches.filter(({ entry }) => entry.outcome)))
  for (const [file, parseResult] of parsedFiles) {
    if (filesWithOutcome.has(file)) continue
    if (parseResult.is === 'result') for (const run of parseResult.runs) run.errors = [NOT_WRITTEN_ERROR]
    if (parseResult.is === 'report') parseResult.report.error = NOT_WRITTEN_ERROR
  }
  return parsedFiles
}

export async function createResultTracker(
  entries: ResultEntry[],
  cwd: string,
  parseOptions: ParseOptions
): Promise<ResultTracker> {
  const readStates = (matches: ResultEntryMatch[]): Map<string, ReturnType<typeof readFileState>> =>
    new Map(listMatchedFiles(matches).map((file) => [file, readFileState(resolve(cwd, file))]))
  let matches = await matchEntries(entries, cwd)
  let states = readStates(matches)
  // If the first search failed, a file that is found later may have existed already.
  const initialErrors = matches.filter(({ error }) => error)
  const commands: CommandResult[] = []
  const versions: TrackedVersion[] = []
  const writtenMatches: ResultEntryMatch[] = []

  /** Adds the written files that a later command removed. After an error, omits the lines that were not reached. */
  function buildMatches(writtenFiles: Set<string>): ResultEntryMatch[] {
    const isStopped = commands.some(({ error }) => error)
    return matches.flatMap((match) => {
      const written = writtenMatches.filter(({ entry }) => entry === match.entry)
      const files = listMatchedFiles([match, ...written])
      const merged = {
        ...match,
        files,
        isSingleFile: [match, ...written].some(({ isSingleFile }) => isSingleFile)
      }
      if (!isStopped || match.entry.outcome) return merged
      return written.length > 0 ? { ...merged, files: files.filter((file) => writtenFiles.has(file)) } : []
    })
  }

  return {
    async waitForNewTimestamp() {
      const delayMs = states.values().reduce((delay, { modifiedAt }) => {
        const [age, resolution] = [Date.now() - modifiedAt, getTimestampResolutionMs(modifiedAt)]
        return Math.abs(age) < resolution ? Math.max(delay, resolution - age) : delay
      }, 0)
      await setTimeout(delayMs)
    },
    async readWrittenFiles(name, exitCode, isRetry) {
      const previousStates = states
      matches = await matchEntries(entries, cwd)
      states = readStates(matches)
      const isWritten = (file: string): boolean =>
        states.get(file)?.fingerprint !== previousStates.get(file)?.fingerprint
      const loaders = new Map<string, FileLoader>()
      const getLoader = (directory: string, names: string[] = []): FileLoader => {
        const loadFile =
          loaders.get(directory) ?? createFileLoader(directory, startCompanionScan(directory, names))
        loaders.set(directory, loadFile)
        return loadFile
      }
      const parsedFiles = await parseFiles([...states.keys()].filter(isWritten), cwd, parseOptions, getLoader)
      const command: CommandResult = { name, exitCode, runs: [] }
      commands.push(command)
      for (const [file, parseResult] of parsedFiles) {
        const path = resolve(cwd, file)
        const lateCompanionFingerprint = getLateCompanionFingerprint(path)
        versions.push({
          file,
          command,
          isRetry,
          parseResult,
          loadFile: getLoader(dirname(path)),
          lateCompanionFingerprint
        })
      }
      for (const match of matches) {
        const files = match.files.filter(isWritten)
        if (files.some((file) => parsedFiles.get(file)?.is !== 'other'))
          writtenMatches.push({ ...match, files })
      }
      markCommandOutcomes(parsedFiles, (file) => !previousStates.has(file))
      const writtenRuns = [...parsedFiles.values()].flatMap((result) =>
        result.is === 'result' ? result.runs : []
      )
      return { result: command, hasResults: parsedFiles.values().some(isResult), writtenRuns }
    },
    async buildEvidence(reportFile) {
      const versionsByFile = Map.groupBy(versions, ({ file }) => file)
      const writtenFiles = new Set(versionsByFile.keys())
      const allMatches = buildMatches(writtenFiles)
      const parsedFiles = await parseUnwrittenFiles(allMatches, writtenFiles, cwd, parseOptions)
      for (const [file, fileVersions] of versionsByFile) {
        const updates = fileVersions.map((version) => addLateCompanions(version, cwd, parseOptions))
        const parseResult = combineVersions(file, await Promise.all(updates))
        if (parseResult) parsedFiles.set(file, parseResult)
      }
      const hasError = allMatches.some(({ error }) => error)
      const files = { matches: hasError ? allMatches : allMatches.concat(initialErrors), parsedFiles }
      return { ...assembleEvidence(files, cwd, reportFile), commands }
    }
  }
}
