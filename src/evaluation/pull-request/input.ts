import type { CheckIdentity, FileStatus } from '../../model/base-commit.ts'
import type { Check } from '../../model/check.ts'
import type { SettingChange } from '../../model/check-definition.ts'
import type { Policy } from '../../model/policy.ts'

/** What differs in a dataset's entry. Only `settings` can affect the dataset's content. */
export type EntryChange = 'settings' | 'checks' | 'none'

/** A check as a definition file describes it. */
export interface DefinedCheck extends Pick<Check, 'name' | 'subject'> {
  matchesResult: (check: CheckIdentity) => boolean
}

/** A check whose definition differs from that on the base branch. */
export interface RedefinedCheck extends DefinedCheck {
  changes: SettingChange[]
}

/** The changed files of a pull request. Paths are relative to the repository root. */
export interface FileChanges {
  baseSha: string
  statuses: Map<string, FileStatus>
  /** The policy and the ratchet file, and the result files. They are upstream of nothing. */
  policyPaths: string[]
  resultPaths: string[]
  /** By path and then by dataset key, for the definition files whose base version is known. */
  entryChanges: Map<string, Map<string, EntryChange>>
  /** From those files. */
  redefinedChecks: RedefinedCheck[]
  removedChecks: DefinedCheck[]
  /** The definition files whose base version is unknown. */
  uncomparedPaths: string[]
  /** The engines whose checks may share a file with code that loads or transforms data. */
  pipelineEngines: Set<string>
  /** Returns the path of the file that defines `check`, if it is in `statuses`. */
  findChangedPath(check: Check): string | undefined
  /** `path` is relative to the working directory. */
  toRepositoryPath(path: string): string
}

/** The policy and the ratchet file of the base commit. */
export interface BasePolicy {
  policy: Policy
  /** What fails the step under `policy`. Empty if `policy` equals the current one. */
  blockers: Check[]
  /** Descriptions of the changes to the gate's settings that could not be evaluated. */
  uncomparedChanges: string[]
}

/** A member is absent if it could not be read from the base commit. */
export interface PullRequestInput {
  fileChanges?: FileChanges
  basePolicy?: BasePolicy
}
