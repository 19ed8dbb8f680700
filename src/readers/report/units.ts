import type { Check } from '../../model/check.ts'
import { type CountUnit, UNIDENTIFIED_CASE } from '../../model/failure-count.ts'
import { getQueryUnit } from '../dbt/counts.ts'

/** The messages with which release 1.0 reported a count of distinct values. */
const DISTINCT_COUNT_MESSAGE =
  /\d (?:values? repeats?|combinations? repeats?|(?:distinct|required) values? (?:is|are))\b/
const FAIL_CALC_MESSAGE = "The test's fail_calc returned"
const RELEASE_1_0_ENGINES = new Set(['dbt', 'gx', 'soda', 'odibi', 'junit'])

function inferUnit({
  check_id,
  engine,
  name,
  kind,
  failures,
  total,
  status,
  message = ''
}: Check): CountUnit | undefined {
  if (check_id.startsWith('dbt.unit_test.') || (engine === 'junit' && message.startsWith('The test failed')))
    return 'cases'
  if (DISTINCT_COUNT_MESSAGE.test(message)) return 'values'
  if (failures === undefined)
    return kind === 'schema' || (engine === 'dbt' && kind === 'freshness' && status === 'warn')
      ? undefined
      : 'unknown'
  if (engine !== 'dbt' || message.startsWith('The row counts differ')) return 'rows'
  const unit = getQueryUnit(name, kind)
  // Release 1.0 wrote `total` only for a test without a `limit`.
  return unit === 'rows' && total === undefined ? 'possibly_capped' : unit
}

/** Adds `unit` in place to a failing record from release 1.0, which wrote none. `runEngine` identifies its reader. */
export function addMissingUnit(check: Check, runEngine: string): void {
  const { status, unit, message } = check
  if (unit !== undefined || (status !== 'fail' && status !== 'warn') || !RELEASE_1_0_ENGINES.has(runEngine))
    return
  if (runEngine === 'soda' && check.name.endsWith(' [group]')) check.case = UNIDENTIFIED_CASE
  if (message?.startsWith(FAIL_CALC_MESSAGE))
    Object.assign(check, {
      unit: 'custom',
      failures: undefined,
      message: "The test's fail_calc is outside its threshold"
    })
  else check.unit = inferUnit(check)
}
