import type { Environment } from './platform.ts'

/** The text of the repository's small YAML, Python, requirements and project files, by path. */
export type RepositoryFiles = Map<string, string>

export interface ProjectContext {
  /** If true, a pull request runs only the checks that its changes affect, where the engine can select them. */
  isSlim: boolean
  env: Environment
  /** Reads a file outside `RepositoryFiles`. Returns undefined if it does not exist. */
  readFile: (path: string) => string | undefined
}

/** Identifies the engine's command in an existing workflow. */
interface EngineInvocation {
  pattern: RegExp
  /** Distinguishes the projects of one engine: the workflow step must contain this path. */
  sourcePath?: string
  /** Captures the output path of the command. */
  outputPattern?: RegExp
  /** The name of the result file, if the output path is a directory. */
  outputFileName?: string
  /** If true, the engine writes `results` without a command-line option. */
  hasDefaultOutput?: boolean
}

/** Prepares slim CI. Its `commands` run in `workingDirectory` of a checkout of the base commit. */
export interface BaseCommitStep {
  commands: string[]
  env: Record<string, string>
}

/** How the workflow that `init` generates runs one project. */
export interface EngineStep {
  id: string
  title: string
  /** The arguments of `pip install`. */
  packages: string[]
  /** The one of `packages` that is also installed if the requirements file omits it. */
  driverPackage?: string
  /** Matches the line of a requirements file that installs the engine. */
  requirement: RegExp
  /** The x of the latest Python 3.x on which `packages` install, if that is not the latest release. */
  maxPythonMinorVersion?: number
  /** If true, the step runs before the others, which may check its tables. */
  buildsTables?: boolean
  workingDirectory?: string
  commands: string[]
  /** The environment variables that `commands` need. */
  env?: Record<string, string>
  results: string
  invocation: EngineInvocation
  baseCommitStep?: BaseCommitStep
  /** The file that `init --dbt-macros` writes, and the instruction that it then prints. */
  macroFile?: { path: string; text: string; todo?: string }
  /** A manual setup instruction that `init` prints. */
  todo?: string
}
