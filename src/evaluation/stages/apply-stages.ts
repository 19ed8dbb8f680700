import { type Check, isFailing } from '../../model/check.ts'
import type { FilePolicy } from '../../model/files.ts'
import { aggregateChecks } from '../aggregate.ts'
import { getBaseId } from '../check-ids.ts'
import { addCheckTrend } from '../check-trend.ts'
import type { EvaluationContext } from '../context.ts'
import type { EvaluatedCheck } from '../evaluated-check.ts'
import { applyPassRatesAndOnFail } from '../files/on-fail.ts'
import type { Finding } from '../finding.ts'
import type { TimestampResolver } from '../timestamps.ts'
import { applyMaxRedDays, applyRequireOwner } from './escalation.ts'
import { applyFailOn } from './fail-on.ts'
import { applyOnlyNew } from './only-new.ts'
import { applyRatchet } from './ratchet.ts'

interface StageInputs {
  /** The passed `require_pass_rate` findings, by dataset key. */
  passedRateFindings: Map<string, Finding>
  getFileAction: (check: Check) => FilePolicy['on_fail']
  getTimestamp: TimestampResolver
}

function addRelation(evaluatedCheck: EvaluatedCheck, { changeMap }: EvaluationContext): EvaluatedCheck {
  const relation = changeMap?.getRelation(evaluatedCheck.check)
  return relation ? { ...evaluatedCheck, check: { ...evaluatedCheck.check, relation } } : evaluatedCheck
}

/** Applies the stages that follow the rules to each failing check. A later stage can reclassify an earlier result. */
export function applyStages(
  evaluatedChecks: EvaluatedCheck[],
  context: EvaluationContext,
  { passedRateFindings, getFileAction, getTimestamp }: StageInputs
): EvaluatedCheck[] {
  const { settings, policy, baseline, now } = context
  const ratchetEntries = new Map(policy.ratchet.map((entry) => [entry.check_id, entry]))
  const aggregates = aggregateChecks(
    evaluatedChecks.filter(({ check }) => isFailing(check)).map(({ check }) => check),
    context.getRowCount
  )
  return evaluatedChecks.map((result) => {
    if (!isFailing(result.check)) return result
    const baseId = getBaseId(result.check)
    const aggregate = aggregates.get(baseId)
    const checkHistory = baseline?.checks.get(baseId)
    result = addRelation(result, context)
    if (baseline) result = addCheckTrend(result, checkHistory, aggregate, getTimestamp, now)
    result = applyPassRatesAndOnFail(result, passedRateFindings, getFileAction(result.check))
    result = applyRequireOwner(result, policy)
    result = applyMaxRedDays(result, context)
    result = applyRatchet(result, ratchetEntries.get(baseId), aggregate, context)
    result = applyOnlyNew(result, checkHistory, aggregate, context)
    return applyFailOn(result, settings.failOn)
  })
}
