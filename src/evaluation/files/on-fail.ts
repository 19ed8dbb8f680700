import { type Check, isFailing } from '../../model/check.ts'
import { DATA_FILE_ENGINE, GATE_ENGINE, hasCode } from '../../model/codes.ts'
import { getDatasetKey } from '../../model/dataset.ts'
import type { DataFile } from '../../model/evidence.ts'
import type { FilePolicy } from '../../model/files.ts'
import type { Finding } from '../finding.ts'
import { reclassifyCheck, type EvaluatedCheck } from '../evaluated-check.ts'
import { applyPassRates } from '../stages/pass-rates.ts'

const STAGE = 'on_fail'

type FileAction = FilePolicy['on_fail']

/** Resolves a check to the `on_fail` of its file. A `pass_rate` finding uses that of its failing checks, if they all have the same. */
export function createFileActionResolver(files: DataFile[], checks: Check[]): (check: Check) => FileAction {
  const actionsByPath = new Map<string | undefined, FileAction>(
    files.map(({ path, policy }) => [path, policy.on_fail])
  )
  return ({ engine, name, kind, source, dataset = '' }) => {
    if (kind === 'integrity') return undefined
    if (engine === DATA_FILE_ENGINE) return actionsByPath.get(source)
    if (!hasCode({ engine, name }, 'pass_rate')) return undefined
    const failingRowChecks = checks.filter(
      (check) =>
        isFailing(check) &&
        check.total !== undefined &&
        getDatasetKey(check.dataset ?? '') === getDatasetKey(dataset)
    )
    const [action, ...otherActions] = new Set(
      failingRowChecks.map((check) => actionsByPath.get(check.source))
    )
    return otherActions.length === 0 ? action : undefined
  }
}

function applyFileAction(evaluatedCheck: EvaluatedCheck, action: FileAction = 'abort'): EvaluatedCheck {
  const { kind, total, engine } = evaluatedCheck.check
  if (evaluatedCheck.category !== 'blockers' || action === 'abort') return evaluatedCheck
  const keepBlocker = (reason: string): EvaluatedCheck =>
    reclassifyCheck(evaluatedCheck, 'blockers', STAGE, reason)
  const toWarning = (reason: string): EvaluatedCheck =>
    reclassifyCheck(evaluatedCheck, 'warnings', STAGE, `${reason} (on_fail: ${action})`)
  if (kind === 'uniqueness')
    return keepBlocker(`${action} does not cover duplicates; "on_fail: quarantine" on the test does`)
  if (action === 'warn_and_write') return toWarning('Downgraded to a warning; the file is still written')
  return total === undefined && engine !== GATE_ENGINE
    ? keepBlocker('The test does not identify failing rows, so write_valid_only cannot exclude them')
    : toWarning('Downgraded to a warning; the failing rows are excluded')
}

/** Applies the test's `on_fail`, pass rates and the file's `on_fail`. A check with status `error` is unchanged. */
export function applyPassRatesAndOnFail(
  evaluatedCheck: EvaluatedCheck,
  passedRateFindings: Map<string, Finding>,
  action: FileAction
): EvaluatedCheck {
  const { check, category } = evaluatedCheck
  if (check.status === 'error') return evaluatedCheck
  if (check.on_fail === 'fail')
    return reclassifyCheck(evaluatedCheck, category, STAGE, 'The test is critical (on_fail: fail)')
  if (check.on_fail === 'quarantine')
    evaluatedCheck = reclassifyCheck(
      evaluatedCheck,
      'warnings',
      STAGE,
      'The failing rows are selected for quarantine (on_fail: quarantine)'
    )
  return applyFileAction(applyPassRates(evaluatedCheck, passedRateFindings), action)
}
