import type { Check } from '../../model/check.ts'
import type { Evidence } from '../../model/evidence.ts'
import { formatList } from '../../util/format.ts'
import type { EvaluationInput } from '../context.ts'
import { createEvidenceBlocker } from '../finding.ts'

/**
 * Returns a blocker if this run has no policy and imports reports that were made under one: their findings are
 * discarded, so their limits would not apply. A follow-up run gets a note, since a pull request may add the policy.
 */
export function detectMissingPolicy(
  { parsedFiles }: Evidence,
  { policy, isFollowUpRun }: EvaluationInput
): { blockers: Check[]; notes: string[] } {
  const files = [...parsedFiles].flatMap(([file, result]) =>
    result.is === 'report' && result.report.hasPolicy ? file : []
  )
  if (policy.hasFile || files.length === 0) return { blockers: [], notes: [] }
  const cause = `This job has no policy file, but these reports were made under one: ${formatList(files)}.`
  if (isFollowUpRun) return { blockers: [], notes: [`${cause} Their limits and rules are not applied here.`] }
  const message = `${cause} Check out the repository in this job, or set "config". To merge without their limits and rules, use a policy file that contains only {}.`
  return { blockers: [createEvidenceBlocker('policy', { code: 'missing policy', message })], notes: [] }
}
