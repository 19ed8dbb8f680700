import { type Check, isFailing } from '../../model/check.ts'
import { GATE_ENGINE } from '../../model/codes.ts'
import { getDatasetKey } from '../../model/dataset.ts'
import type { Rule } from '../../model/policy.ts'
import type { ResolvedDataset } from '../datasets/resolve-policies.ts'
import {
  appendChange,
  createEvaluatedCheck,
  type EvaluatedCheck,
  reclassifyCheck
} from '../evaluated-check.ts'
import { appendLocation } from '../finding.ts'
import { createCheckMatcher, describeMatch } from '../matching.ts'
import type { EvaluationInput } from '../context.ts'

/** An owner that the policy or CODEOWNERS sets, with the location of its definition. */
type Ownership = Pick<Rule, 'owner' | 'location'> & { source?: string }

function assignOwner(check: Check, { owner, location, source = 'the policy' }: Ownership): Check {
  if (owner === check.owner) return check
  const why = appendLocation(`Owner set by ${source}`, location)
  const ownedCheck = appendChange(check, { stage: 'owner', why, owner_was: check.owner })
  ownedCheck.owner = owner
  return ownedCheck
}

function applySeverityRule(evaluatedCheck: EvaluatedCheck, { severity, location }: Rule): EvaluatedCheck {
  const category = severity === 'error' ? 'blockers' : 'warnings'
  if (category === evaluatedCheck.category) return evaluatedCheck
  const reason = appendLocation(`${severity === 'error' ? 'Blocks' : 'Only warns'} by rule`, location)
  return reclassifyCheck(evaluatedCheck, category, 'rule', reason)
}

/** Locating a check reads the file system, so a passing check gets a code owner only if the policy uses it. */
export function selectCodeOwnerLookup({
  policy,
  findCodeOwner
}: EvaluationInput): EvaluationInput['findCodeOwner'] {
  if (!findCodeOwner || policy.require_owner || policy.rules.some(({ match }) => match.owner !== undefined))
    return findCodeOwner
  return (check) => (isFailing(check) ? findCodeOwner(check) : undefined)
}

/** Applies `owner`, `severity` and `min_pass_rate`. For each field, the last matching rule takes precedence. */
export function applyRules(
  checks: Check[],
  rules: Rule[],
  resolvedDatasets: Map<string, ResolvedDataset>,
  findCodeOwner?: EvaluationInput['findCodeOwner']
): { evaluatedChecks: EvaluatedCheck[]; notes: string[] } {
  if (rules.length === 0 && resolvedDatasets.size === 0 && !findCodeOwner)
    return { evaluatedChecks: checks.map(createEvaluatedCheck), notes: [] }
  // These three arrays are parallel to `checks`.
  const ownerships = checks.map((check): Ownership | undefined => {
    if (check.owner !== undefined) return undefined
    const ownership =
      check.dataset === undefined ? undefined : resolvedDatasets.get(getDatasetKey(check.dataset))?.ownership
    if (ownership) return ownership
    const codeOwner = findCodeOwner?.(check)
    return codeOwner && { ...codeOwner, source: 'CODEOWNERS' }
  })
  const severityRules = new Array<Rule | undefined>(checks.length)
  const rateRules = new Array<Rule | undefined>(checks.length)
  const matchChecks = createCheckMatcher(checks)
  const notes: string[] = []

  for (const rule of rules) {
    const indexes = matchChecks(rule.match, (index) => ownerships[index]?.owner ?? checks[index]?.owner)
    if (indexes.length === 0 && !rule.required)
      notes.push(
        `${appendLocation(`The rule for ${describeMatch(rule.match)} matches no check`, rule.location)}.`
      )
    if (rule.owner !== undefined) for (const index of indexes) ownerships[index] = rule
    if (rule.severity !== undefined) for (const index of indexes) severityRules[index] = rule
    if (rule.min_pass_rate !== undefined) for (const index of indexes) rateRules[index] = rule
  }
  const evaluatedChecks = checks.map((check, index) => {
    const [ownership, severityRule] = [ownerships[index], severityRules[index]]
    const evaluatedCheck = createEvaluatedCheck(ownership ? assignOwner(check, ownership) : check)
    if (!isFailing(check)) return evaluatedCheck
    // Findings have no row counts, so `min_pass_rate` does not apply to them.
    if (check.engine !== GATE_ENGINE) evaluatedCheck.rateRule = rateRules[index]
    evaluatedCheck.ruleSeverity = severityRule?.severity
    return severityRule ? applySeverityRule(evaluatedCheck, severityRule) : evaluatedCheck
  })
  return { evaluatedChecks, notes }
}
