import type { Check } from './check.ts'

/** `untracked`: present only in the working tree, so it may be generated output. */
export type FileStatus = 'added' | 'modified' | 'removed' | 'untracked'

export interface FileVersions {
  baseText: string
  headText: string
}

/** The commit that a pull request is compared with. Paths are POSIX and relative to the repository root. */
export interface BaseCommit {
  sha: string
  /** A renamed file is one `removed` and one `added` path. Undefined if the list is truncated. */
  changedFiles?: Map<string, FileStatus>
  /** Resolves to undefined if the commit has no such file. It may make a request. */
  readFile(path: string): Promise<string | undefined>
  /**
   * Given the text of changed files in the checkout, returns both versions of those that need no request. The text of
   * a file that does not exist is empty.
   */
  readVersions(checkoutTexts: Map<string, string>): Promise<Map<string, FileVersions>>
}

/** One version of a file that may define datasets or checks. */
export interface DefinitionFile {
  path: string
  text: string
  /** Undefined unless the file is YAML or JSON. */
  document?: unknown
  /** Whether the lineage has a file with one check in the same directory. */
  isInCheckDirectory: boolean
}

export type CheckIdentity = Pick<Check, 'check_id' | 'engine' | 'name' | 'kind' | 'dataset' | 'column'>

/** One check in a definition file. */
export interface CheckDefinition {
  name: string
  column?: string
  /** Distinguishes checks with the same `name` and `column`. */
  customName?: string
  /** In the format of `Check.definition`. */
  definition: string
  /** Settings that apply to several checks. Their removal does not remove a check. */
  isShared?: boolean
  /** Selects its results among those of its dataset and column. By default, they have the same `name`. */
  matchesResult?(check: CheckIdentity): boolean
}

/** One dataset's entry in a definition file, without its documentation. */
export interface DatasetDefinition {
  /** The serialized settings that can affect the dataset's content. Empty if it has none. */
  settings: string
  checks: CheckDefinition[]
}

/** By dataset name. The key of the checks whose file names no dataset is `NO_DATASET`. */
export type DatasetDefinitions = Map<string, DatasetDefinition>

export const NO_DATASET = ''
