import type { ParseContext } from '../../model/reader.ts'
import { type JsonObject, toObject } from '../../util/json.ts'
import { classifyFailCalc, evaluateThreshold, getTestUnit } from '../dbt/counts.ts'
import { inferKind } from '../shared/kinds.ts'
import type { Assertion } from './assertions.ts'
import type { RunEvent } from './event.ts'
import { MANIFEST_PATHS } from './manifest-paths.ts'

/** Without its config, the `actual` of any other test may be a cell value: the events do not show `fail_calc`. */
const BUILT_IN_TEST = /^(not_null|unique|accepted_values|relationships)$/

const configsByManifest = new WeakMap<object, Map<unknown, JsonObject>>()

/** Returns the config of each test in the first manifest found, by the test's id and by its name. */
function loadTestConfigs(context: ParseContext): Map<unknown, JsonObject> {
  const companion = MANIFEST_PATHS.values()
    .map((path) => context.readCompanionFile(path))
    .find(Boolean)
  const nodes = toObject(toObject(companion && 'value' in companion ? companion.value : undefined).nodes)
  const configs =
    configsByManifest.get(nodes) ??
    new Map(
      Object.entries(nodes).flatMap(([id, node]) => {
        const { name, config } = toObject(node)
        return id.startsWith('test.') ? [id, name].map((key) => [key, toObject(config)] as const) : []
      })
    )
  configsByManifest.set(nodes, configs)
  return configs
}

/** Without `config`, a count is not comparable, because the test may have a `limit`. */
function getCount(type: string, failures: number, config: JsonObject | undefined): Assertion['count'] {
  if (!BUILT_IN_TEST.test(type)) return undefined
  if (!config) return { failures, unit: /^(unique|accepted_values)$/.test(type) ? 'values' : 'unknown' }
  if (classifyFailCalc(config) === 'value') return undefined
  return { failures, unit: getTestUnit({ type, kind: inferKind(type), config }, failures, false) }
}

/**
 * Sets `count` on each failed dbt assertion of `events` whose `actual` is a failure count. Sets the status `warn` if
 * `actual` does not meet the test's `error_if`, because dbt-ol reports that warning as a failure of severity error.
 */
export function resolveDbtFailures(events: RunEvent[], context: ParseContext): void {
  const assertions = events
    .flatMap((event) => (event.dbtJobType === undefined ? [] : event.assertions))
    .filter(({ status, actual = '' }) => status === 'fail' && /^[1-9]\d{0,14}$/.test(actual))
  if (assertions.length === 0) return
  const configs = loadTestConfigs(context)
  for (const assertion of assertions) {
    const { type = '', name, severity, actual, expected } = assertion
    assertion.count = getCount(type, Number(actual), configs.get(name))
    if (severity === 'error' && evaluateThreshold(expected, Number(actual)) === false)
      assertion.status = 'warn'
  }
}
