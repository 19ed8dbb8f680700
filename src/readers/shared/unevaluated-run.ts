import type { Check } from '../../model/check.ts'
import type { EvidenceError } from '../../model/evidence.ts'

/** A crash of severity `warn` is only a warning, so a run that has no other record would be a go with no data checked. */
export function findUnevaluatedRun(checks: Check[]): EvidenceError[] {
  if (
    checks.length === 0 ||
    !checks.every(({ status, severity }) => status === 'error' && severity === 'warn')
  )
    return []
  const message =
    'No check could be evaluated. Load the data or fix the checks, or add "allow-empty" to the results line.'
  return [{ code: 'no checks', message, excusedBy: 'allow-empty' }]
}
