import type { Check } from '../model/check.ts'
import { diffDefinitions, type SettingChange } from '../model/check-definition.ts'
import { getBaseId } from './check-ids.ts'
import type { EvaluationContext } from './context.ts'

/**
 * Returns the settings of `check` that differ from the history. If the check is unrelated to a pull request, a
 * difference comes from a variable or from an older commit, and is ignored.
 */
export function getStoredSettingChanges(
  check: Check,
  { baseline, changeMap }: EvaluationContext
): SettingChange[] {
  const stored = baseline?.checks.get(getBaseId(check))
  const changes = diffDefinitions(stored?.definition, check.definition)
  return changes.length > 0 && changeMap?.getRelation(check) === 'unrelated' ? [] : changes
}

/** Whether the pull request changes the file that defines `check`, and neither version shows the check's settings. */
export function hasUnknownChange(check: Check, { baseline, pullRequest }: EvaluationContext): boolean {
  const fileChanges = pullRequest?.fileChanges
  if (!fileChanges || baseline?.checks.get(getBaseId(check))?.definition !== undefined) return false
  const path = fileChanges.findChangedPath(check)
  return path !== undefined && !fileChanges.entryChanges.has(path)
}

/** Returns the settings of `check` that differ from the history or else from the base commit's definition files. */
export function getSettingChanges(check: Check, context: EvaluationContext): SettingChange[] {
  const storedChanges = getStoredSettingChanges(check, context)
  if (storedChanges.length > 0) return storedChanges
  const fileChanges = (context.pullRequest?.fileChanges?.redefinedChecks ?? [])
    .filter(({ matchesResult }) => matchesResult(check))
    .flatMap(({ changes }) => changes)
  // The history is exact where a file's match is approximate, but it lacks the code that several checks share.
  const hasStoredDefinition = context.baseline?.checks.get(getBaseId(check))?.definition !== undefined
  return hasStoredDefinition && check.definition !== undefined
    ? fileChanges.filter(({ key }) => key === 'implementation')
    : fileChanges
}

/** Returns, for example, "where added, limit changed". */
export const formatSettingChanges = (changes: SettingChange[]): string =>
  changes.map(({ key, type }) => `${key} ${type}`).join(', ')
