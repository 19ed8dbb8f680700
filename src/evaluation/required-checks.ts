import type { Check } from '../model/check.ts'
import type { Match, Rule } from '../model/policy.ts'
import { formatDuration, parseDuration } from '../util/time.ts'
import type { EvaluationContext } from './context.ts'
import type { Finding } from './finding.ts'
import { buildMatchId, createCheckMatcher, describeMatch, serializeMatch } from './matching.ts'
import type { TimestampResolver } from './timestamps.ts'

type RequirementResult = Pick<Finding, 'outcome' | 'message'>

/** Evaluates `required: true`. */
function evaluateRequiredRun(match: Match, matchedChecks: Check[]): RequirementResult {
  const description = describeMatch(match)
  return matchedChecks.some(({ status }) => status !== 'skipped' && status !== 'error')
    ? { outcome: 'passed', message: `A check with ${description} ran` }
    : {
        outcome: 'missing-data',
        message: `No check with ${description} ran, and one is required. Run it, or change the rule`
      }
}

/** Evaluates `required: <maxAge>`. `age` is the time in milliseconds since the last pass, or Infinity. */
function evaluateRecentPass(match: Match, maxAge: string, age: number): RequirementResult {
  const description = describeMatch(match)
  if (age === Infinity) {
    return {
      outcome: 'failed',
      message: `No check with ${description} is known to have passed; one must have within ${maxAge}. Run it`
    }
  }
  const message = `A check with ${description} last passed ${formatDuration(Math.max(0, age))} ago; required within ${maxAge}`
  return age <= (parseDuration(maxAge) ?? 0)
    ? { outcome: 'passed', message }
    : { outcome: 'failed', message: `${message}. Run it` }
}

/** Returns a finding for each rule that sets `required`. Among rules with the same match, the last one applies. */
export function evaluateRequiredChecks(
  checks: Check[],
  getTimestamp: TimestampResolver,
  { policy, baseline, now, settings }: EvaluationContext
): Finding[] {
  const rulesByMatch = new Map<string, Rule>()
  for (const rule of policy.rules)
    if (rule.required !== undefined) rulesByMatch.set(serializeMatch(rule.match), rule)
  if (rulesByMatch.size === 0) return []

  const matchChecks = createCheckMatcher(checks)
  const checkHistories = [...(baseline?.checks.values() ?? [])]
  const matchHistories = createCheckMatcher(checkHistories)
  return [...rulesByMatch.values()].flatMap(({ match, required, location, owner }): Finding[] => {
    if (!required) return []
    const matchedChecks = matchChecks(match).flatMap((index) => checks[index] ?? [])
    const getLastPassTime = (): number =>
      matchedChecks
        .flatMap((check) => (check.status === 'pass' ? getTimestamp(check) : []))
        .concat(matchHistories(match).flatMap((index) => checkHistories[index]?.passedAt ?? []))
        .reduce((latestTime, time) => Math.max(latestTime, time), -Infinity)
    const result =
      required === true
        ? evaluateRequiredRun(match, matchedChecks)
        : evaluateRecentPass(match, required, now - getLastPassTime())
    // A shard run reads neither the history nor other shards, either of which may contain the pass.
    if (settings.shard && result.outcome === 'failed') result.outcome = 'missing-data'
    return [{ code: 'required', kind: 'other', key: buildMatchId(match), location, owner, ...result }]
  })
}
