import type { Check } from '../../model/check.ts'
import { DATA_FILE_ENGINE } from '../../model/codes.ts'
import type { EngineRun, Evidence, EvidenceError } from '../../model/evidence.ts'
import type { Settings } from '../../model/settings.ts'
import { formatList, formatNumber } from '../../util/format.ts'
import { createEvidenceBlocker } from '../finding.ts'

const MIN_CHECK_COUNT = 10
const MAX_SKIPPED_PERCENT = 90

/** Whether the skips are from `skip-tags`, a late file or a failure upstream, which `findSkippedDependents` evaluates. */
export const hasExplainedSkips = ({ engine, skips, checks }: EngineRun): boolean =>
  engine === DATA_FILE_ENGINE ||
  (skips !== undefined && checks.some(({ status }) => status === 'fail' || status === 'error'))

/** Returns an error if `run` has at least `MIN_CHECK_COUNT` checks and skipped `MAX_SKIPPED_PERCENT` of them. */
export function detectSkippedChecks(run: EngineRun): EvidenceError[] {
  const checkCount = run.checks.length
  const skippedCount =
    run.checks.reduce((count, { status }) => count + Number(status === 'skipped'), 0) -
    (run.reusedCheckCount ?? 0)
  const isMostlySkipped =
    checkCount >= MIN_CHECK_COUNT && skippedCount * 100 >= checkCount * MAX_SKIPPED_PERCENT
  if (!isMostlySkipped || hasExplainedSkips(run)) return []
  const message = `${formatNumber(skippedCount)} of ${formatNumber(checkCount)} checks were skipped, which counts as no check. Fix the cause of the skips, deselect those checks, or add "allow-empty" to the results line.`
  return [{ code: 'no checks', message, excusedBy: 'allow-empty' }]
}

/** Returns a blocker if every `results` line is optional and absent, and no step was skipped on purpose. */
export function detectAbsentResults({ matches, parsedFiles }: Evidence, { allowEmpty }: Settings): Check[] {
  const isAllOptional = matches.every(({ entry }) => entry.optional && entry.outcome !== 'skipped')
  const hasResult = parsedFiles.values().some(({ is }) => is !== 'other')
  if (!isAllOptional || hasResult || allowEmpty || matches.every(({ entry }) => entry.allowEmpty)) return []
  const paths = formatList(matches.map(({ entry }) => entry.path))
  const message = `Every results line is optional and has no result file, so nothing was checked: ${paths}. Check the paths. If the steps may be skipped, give their outcomes on the lines.`
  return [createEvidenceBlocker('results', { code: 'no checks', message })]
}
