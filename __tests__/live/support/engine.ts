import { join } from 'node:path'
import { executeProcess } from '../../support/process.ts'
import { createWorkspace } from '../../support/workspace.ts'

const { ENGINES } = process.env
if (!ENGINES)
  throw new Error('ENGINES is not set. Run these tests with "npm run test:live", which installs the engines.')

/** dbt 1 looks for a newer release only under --version and debug, which are never run. */
const NO_TELEMETRY = {
  DO_NOT_TRACK: '1',
  DBT_SEND_ANONYMOUS_USAGE_STATS: 'false',
  DBT_DISABLE_VERSION_CHECK: '1',
  GX_ANALYTICS_ENABLED: 'false',
  SODA_CORE_TELEMETRY_ENABLED: 'false',
  OTEL_SDK_DISABLED: 'true'
}

/** Returns `variables` with a temporary home directory and with telemetry disabled. */
export function createEngineVariables(variables) {
  const home = createWorkspace({ '.soda/config.yml': 'send_anonymous_usage_stats: false\n' })
  return { ...NO_TELEMETRY, HOME: home.dir, LANG: 'C.UTF-8', ...variables }
}

/** Runs `program` from the virtual environment `name`. `log` is stdout and stderr, interleaved. */
export async function runEngine(name, [program, ...args], cwd, variables, timeout) {
  const env = createEngineVariables(variables)
  const command = ['-c', 'exec "$@" 2>&1', 'sh', join(ENGINES, name, 'bin', program), ...args]
  const { code, stdout } = await executeProcess('sh', command, { cwd, env, timeout })
  return { code, log: stdout }
}

/** Throws if a setup command exits with a non-zero code. */
export async function assertSuccess(pendingResult) {
  const { code, log, stderr } = await pendingResult
  if (code !== 0) throw new Error(`A setup command exited with code ${code}, expected 0:\n${log ?? stderr}`)
}

/** Returns the named groups of `pattern` in `log` as numbers; an unmatched group is 0. */
export function parseSummaryCounts(log, pattern) {
  const match = pattern.exec(log)
  if (!match) throw new Error(`The engine's log does not match ${pattern}:\n${log}`)
  return Object.fromEntries(Object.entries(match.groups).map(([name, digits = 0]) => [name, Number(digits)]))
}
