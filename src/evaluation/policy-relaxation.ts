import { type Check, formatCheckTitle, formatSubject } from '../model/check.ts'
import { GATE_ENGINE } from '../model/codes.ts'
import type { CheckIdentity } from '../model/base-commit.ts'
import { formatCount, formatList } from '../util/format.ts'
import type { EvaluationContext } from './context.ts'
import { type EvaluatedCheck, selectChecks } from './evaluated-check.ts'
import type { HistoryUpdate } from './history-update.ts'
import { describeBaseDifferences } from './pull-request/base-policy.ts'
import type { DefinedCheck, RedefinedCheck } from './pull-request/input.ts'
import { formatSettingChanges, getStoredSettingChanges, hasUnknownChange } from './setting-changes.ts'

const formatStoredName = ({ name, dataset, column }: CheckIdentity): string =>
  formatCheckTitle({ name, subject: formatSubject(dataset, column) })

const formatRedefinedCheck = (check: Omit<RedefinedCheck, 'matchesResult'>): string =>
  `${formatCheckTitle(check)}: ${formatSettingChanges(check.changes)}`

const excludeListedChecks = <Item extends DefinedCheck>(
  checks: Item[] = [],
  listedChecks: CheckIdentity[]
): Item[] => checks.filter(({ matchesResult }) => !listedChecks.some(matchesResult))

const describeItems = (items: string[], noun: [string, string?], change: string): string[] =>
  items.length > 0 ? [`${formatCount(items.length, ...noun)} ${change} (${formatList(items)})`] : []

/** Compares the checks with the history, and adds what only the base commit's definition files show. */
function describeCheckChanges(historyUpdate: HistoryUpdate, context: EvaluationContext): string[] {
  const { baseline, engineTraits, pullRequest } = context
  const loweredNames: string[] = []
  const redefinitions: string[] = []
  const editedNames: string[] = []
  const listedChecks: Check[] = []
  for (const [id, { check }] of baseline ? historyUpdate.aggregates : []) {
    const stored = baseline?.checks.get(id)
    if (!stored || check.engine === GATE_ENGINE) continue
    const isLowered =
      check.severity === 'warn' &&
      stored.severity === 'error' &&
      !engineTraits.get(check.engine)?.severityFollowsStatus
    if (isLowered) loweredNames.push(formatStoredName(stored))
    const changes = getStoredSettingChanges(check, context).filter(
      ({ key }) => !isLowered || key !== 'severity'
    )
    if (changes.length > 0) redefinitions.push(formatRedefinedCheck({ ...check, changes }))
    if (isLowered || changes.length > 0) listedChecks.push(check)
    if (check.status === 'pass' && stored.failingSince !== undefined && hasUnknownChange(check, context))
      editedNames.push(formatCheckTitle(check))
  }
  const { removedChecks } = historyUpdate
  const fileChanges = pullRequest?.fileChanges
  const removedNames = removedChecks
    .map(formatStoredName)
    .concat(excludeListedChecks(fileChanges?.removedChecks, removedChecks).map(formatCheckTitle))
  redefinitions.push(
    ...excludeListedChecks(fileChanges?.redefinedChecks, listedChecks).map(formatRedefinedCheck)
  )
  return [
    describeItems(removedNames, ['check'], 'removed'),
    describeItems(loweredNames, ['severity', 'severities'], 'lowered to warn'),
    describeItems(redefinitions, ['check'], 'redefined'),
    describeItems(editedNames, ['check'], 'stopped failing after a change to the source file'),
    describeItems(
      fileChanges?.uncomparedPaths ?? [],
      ['file'],
      'with checks could not be compared with the base commit'
    )
  ].flat()
}

/** Compares with the base commit or, if that could not be read, with the digests in the history. */
function describePolicyChanges({ policy, baseline, pullRequest }: EvaluationContext): string[] {
  const digests = policy.getDigests()
  const baseDigests = pullRequest?.basePolicy?.policy.getDigests() ?? baseline?.digests ?? digests
  return [
    digests.policy !== baseDigests.policy && `the policy ${digests.policy ? 'changed' : 'was removed'}`,
    digests.ratchet !== baseDigests.ratchet && 'the ratchet file changed'
  ].filter((change) => change !== false)
}

/**
 * Returns a note if a pull request removes or redefines a check, or changes the policy or the ratchet file.
 * A pull request is evaluated with its own copy of these, so the reviewer must be notified.
 */
export function detectPolicyRelaxation(
  historyUpdate: HistoryUpdate,
  evaluatedChecks: EvaluatedCheck[],
  evidenceBlockers: Check[],
  context: EvaluationContext
): string[] {
  if (!context.isPullRequest) return []
  const basePolicy = context.pullRequest?.basePolicy
  const blockers = selectChecks(evaluatedChecks, 'blockers')
  const changes = [
    describeCheckChanges(historyUpdate, context),
    describePolicyChanges(context),
    basePolicy ? describeBaseDifferences(basePolicy, blockers.concat(evidenceBlockers), context) : []
  ].flat()
  return changes.length > 0 ? [`This pull request may loosen the gate: ${changes.join('; ')}.`] : []
}
