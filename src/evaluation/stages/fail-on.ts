import type { FailOn } from '../../model/settings.ts'
import { type EvaluatedCheck, reclassifyCheck } from '../evaluated-check.ts'

/** Makes warnings blockers if `failOn` is `warning` or `any`, and ratcheted failures if it is `any`. */
export function applyFailOn(evaluatedCheck: EvaluatedCheck, failOn: FailOn): EvaluatedCheck {
  const { category } = evaluatedCheck
  const isPromoted =
    (category === 'warnings' && (failOn === 'warning' || failOn === 'any')) ||
    (category === 'ratcheted' && failOn === 'any')
  return isPromoted
    ? reclassifyCheck(evaluatedCheck, 'blockers', 'fail-on', `Blocks because fail-on is ${failOn}`)
    : evaluatedCheck
}
