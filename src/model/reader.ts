import type { ErrorFormat } from '../util/engine-errors.ts'
import type { JsonObject } from '../util/json.ts'
import type { FieldSelection } from '../util/json-stream/selector.ts'
import type { Check } from './check.ts'
import type { EngineTraits } from './engine-traits.ts'
import type { EngineRun, ParseResult } from './evidence.ts'
import type { DatasetDefinitions, DefinitionFile } from './base-commit.ts'
import type { Lineage } from './lineage.ts'
import type { EngineStep, ProjectContext, RepositoryFiles } from './project.ts'

/** A decoded file that `results` matches. `format` is 'json' if the whole file is one JSON document. */
export type ResultFile =
  { format: 'json'; path: string; document: unknown } | { format: 'text'; path: string; text: string }

export interface ParseOptions {
  /** If false, records must contain no cell value and no engine error text. */
  showValues: boolean
  /** If true, a run includes its `lineage`. */
  needsLineage?: boolean
}

export interface ParseContext extends ParseOptions {
  /** The path shown in reports, with forward slashes. */
  file: string
  /** Parses the JSON file `name` in the directory of `file`. Returns undefined if it does not exist. */
  readCompanionFile(name: string): { value: unknown } | { errorReason: string } | undefined
  /** Reads the file at `path`, relative to the directory of `file`. Returns undefined if it is unreadable or is JSON. */
  readCompanionText(path: string): string | undefined
}

/**
 * A file that an engine writes in addition to its results. It is skipped in a directory or glob, where any other
 * JSON, JSON Lines or XML file that no reader parses is an evidence error.
 */
export interface Byproduct {
  /** Identifies the file by its path, if no reader parses it. */
  pathPattern: RegExp
  /** Identifies a text file if it is not empty or corrupt and matches no error signature. */
  textPattern?: RegExp
  /** Completes the sentence "The file is ...". */
  description: string
  fix: string
}

/** Text that indicates a failed engine run when the file contains no result. */
export interface ErrorSignature {
  pattern: RegExp
  message: string
}

/** A `run` command, and the end of its output without ANSI codes. */
export interface CommandOutput {
  command: string
  outputTail: string
}

/** The keys and indexes from the root of a YAML document to a node. */
export type NodePath = readonly (string | number)[]

/** Cached, read-only access to the checkout. Paths are POSIX and relative to the working directory. No method throws. */
export interface Workspace {
  toRelativePath(path: string): string
  hasFile(path: string): boolean
  readText(path: string): string | undefined
  /** Returns the directories that contain `file`, in breadth-first order. */
  findDirectoriesWith(file: string): string[]
  /** Returns the source files whose name matches `namePattern`, in breadth-first order. */
  listFiles(namePattern: RegExp): string[]
  /** Resolves `file` against the ancestor directories of `resultPath`, or else to its only match. */
  findFile(file: string, resultPath: string | undefined): string | undefined
  /** Parses a YAML or JSON file. Returns undefined for any other file. */
  loadDocument(path: string): Promise<unknown>
  /** Returns the line of the node that `findNode` selects. For a file that is neither YAML nor JSON, returns 1. */
  findDefinitionLine(
    path: string,
    findNode: (document: unknown) => NodePath | undefined
  ): Promise<number | undefined>
}

export interface CheckLocation {
  /** The file that defines the check, relative to the working directory. */
  path?: string
  /** The shell command that reruns only this check. */
  rerun?: string
  /** Called only if `path` exists and the record has no line, for a limited number of checks. */
  findLine?(path: string): Promise<number | undefined>
  /** Reads `Check.arguments` from `path`, for an engine whose results have variables substituted. */
  findArguments?(path: string): Promise<JsonObject | undefined>
}

/** Everything specific to one engine. The module that exports it loads at start-up, so it imports its parser lazily. */
export interface ResultReader {
  /** The reader's directory name, and the `engine` of the checks that `locateCheck` receives. */
  id: string
  /** The format's name in messages. */
  displayName: string
  /** Applies to the runs and checks whose `engine` is `id`. */
  traits?: EngineTraits
  /** A cheap test that may return false positives. `parseResults` is called only if it returns true. */
  detectFormat(file: ResultFile): boolean
  /** Returns undefined for a false positive of `detectFormat`. */
  parseResults(file: ResultFile, context: ParseContext): Promise<ParseResult | undefined>
  /**
   * Parses a very large text file as it is read, if no other reader detects its start. It must report each line that is
   * not in its format, because no other reader receives that line.
   */
  parseLines?: (lines: Iterable<string>) => Promise<ParseResult>
  /** If true, a text file may also contain other engines' output, and the runs of all such readers are combined. */
  supportsMixedLogs?: boolean
  /** The names that `readCompanionFile` may receive. Each of these files is parsed once per directory. */
  companionFiles?: string[]
  /** The `companionFiles` that a later `run` command may write to add measurements to the results. */
  lateCompanionFiles?: string[]
  /** Returns the companion files that `artifact: all` uploads with the result at `path`, even if it is unreadable. */
  listUploadedCompanions?(path: string): string[]
  /** Given the first bytes of a large JSON file, returns the only fields to parse. */
  selectJsonFields?(header: string): FieldSelection | undefined
  /** JSON keys that occur only in results. A file that has one and that no reader parses is an evidence error. */
  resultKeys?: string[]
  errorSignatures?: ErrorSignature[]
  /** Matches a `run` command that is only a retry. It is skipped if no command failed. */
  retryCommandPattern?: RegExp
  /** Classifies the output of a `run` command that fails without results. */
  commandErrorClasses?: ErrorFormat['errorClasses']
  /** Returns a `Completeness` reason if the failed command that wrote `run` stopped before its last check. */
  detectEarlyStop?(output: CommandOutput, run: EngineRun): string | undefined
  byproducts?: Byproduct[]
  /** The names of directories that the engine generates, which are not searched for source files. */
  generatedDirectories?: string[]
  /** Resolves the definition of a failing check. The default is `check.location` as the engine wrote it. */
  locateCheck?(check: Check, workspace: Workspace): CheckLocation
  /** Matches the paths that `detectProject` needs, other than YAML, Python and requirements files. */
  projectFilePattern?: RegExp
  /** Returns the directory that the files of `lineage` are relative to. `resultFile` is the file it came from. */
  locateProject?(lineage: Lineage, resultFile: string, workspace: Workspace): string
  /** Matches the paths that `listDatasetDefinitions` receives. */
  definitionFilePattern?: RegExp
  /** Returns the datasets and checks that `file` defines. Returns none for a file of another type. */
  listDatasetDefinitions?(file: DefinitionFile): Promise<DatasetDefinitions>
  /** Whether a file that defines checks may also load or transform data. */
  hasChecksInPipelineCode?: boolean
  /** Returns the workflow steps that run the engine's projects in the repository. */
  detectProject?(files: RepositoryFiles, context: ProjectContext): Promise<EngineStep[]>
}
