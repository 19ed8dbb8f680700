import type { EngineTraitsById } from '../model/engine-traits.ts'
import type { History } from '../model/history.ts'
import type { Policy } from '../model/policy.ts'
import type { Settings } from '../model/settings.ts'
import type { RowCountResolver } from './aggregate.ts'
import type { Check } from '../model/check.ts'
import type { SourceLocation } from '../model/location.ts'
import type { ChangeMap } from './pull-request/change-map.ts'
import type { PullRequestInput } from './pull-request/input.ts'

/** The inputs of the verdict, other than the evidence. */
export interface EvaluationInput {
  settings: Settings
  policy: Policy
  now: number
  isPullRequest: boolean
  /** The run re-evaluates a pull request's report with the default branch's policy, to comment on it. */
  isFollowUpRun?: boolean
  /** The base branch's history, if there is one. */
  baseline?: History
  /** Absent if the base commit could not be read. */
  pullRequest?: PullRequestInput
  /** Returns the CODEOWNERS entry of the file that defines a check. Absent if there is no such file. */
  findCodeOwner?: (check: Check) => { owner: string; location: SourceLocation } | undefined
}

/** `EvaluationInput` with the values derived from the evidence. */
export interface EvaluationContext extends EvaluationInput {
  /** Only part of the project ran, so a requirement with missing data produces a note instead of a blocker. */
  isPartialRun: boolean
  engineTraits: EngineTraitsById
  /** The previous id of each renamed check, by its current id. `baseline` has the check under the current one. */
  renames: Map<string, string>
  /** Absent if the changed files are unknown, which means that everything changed. */
  changeMap?: ChangeMap
  getRowCount: RowCountResolver
}
