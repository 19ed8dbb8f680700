import { GATE_ENGINE } from '../../model/codes.ts'
import type { Policy } from '../../model/policy.ts'
import { formatCount } from '../../util/format.ts'
import { DAY, parseTime } from '../../util/time.ts'
import type { EvaluationInput } from '../context.ts'
import { type EvaluatedCheck, reclassifyCheck } from '../evaluated-check.ts'
import { appendLocation } from '../finding.ts'

/** Makes a failure without an owner a blocker if `require_owner` is set. */
export function applyRequireOwner(evaluatedCheck: EvaluatedCheck, policy: Policy): EvaluatedCheck {
  if (!policy.require_owner || evaluatedCheck.check.owner) return evaluatedCheck
  const reason = appendLocation(
    'Has no owner, and one is required: set it in the engine, a rule or "datasets"',
    policy.getLocation('require_owner')
  )
  return { ...reclassifyCheck(evaluatedCheck, 'blockers', 'require_owner', reason), escalated: 'unowned' }
}

/** Makes a check that has failed for longer than `max_red_days` a blocker. */
export function applyMaxRedDays(
  evaluatedCheck: EvaluatedCheck,
  { policy, now }: EvaluationInput
): EvaluatedCheck {
  const failingSince = parseTime(evaluatedCheck.check.history?.red_since)
  const maxDays = policy.max_red_days
  if (maxDays === undefined || failingSince === undefined || now - failingSince <= maxDays * DAY)
    return evaluatedCheck
  const reason = appendLocation(
    `Failing for longer than max_red_days, which is ${formatCount(maxDays, 'day')}: fix it, or add a ratchet entry`,
    policy.getLocation('max_red_days')
  )
  return { ...reclassifyCheck(evaluatedCheck, 'blockers', 'max_red_days', reason), escalated: 'overdue' }
}

export function buildUnownedCheckNotes(evaluatedChecks: EvaluatedCheck[], policy: Policy): string[] {
  if (!policy.require_owner) return []
  const unownedCount = evaluatedChecks.filter(
    ({ category, check }) => category === 'passed' && !check.owner && check.engine !== GATE_ENGINE
  ).length
  return unownedCount > 0
    ? [
        `${formatCount(unownedCount, 'passing check has', 'passing checks have')} no owner, and would block on failing.`
      ]
    : []
}
