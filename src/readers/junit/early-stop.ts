import { isFailing } from '../../model/check.ts'
import type { EngineRun } from '../../model/evidence.ts'
import type { CommandOutput } from '../../model/reader.ts'

/** pytest prints this wherever the limit was set, such as in `addopts`. */
const STOP_MESSAGE = /^!+ (?:xdist\.dsession\.Interrupted: )?stopping after \d+ failures !+\r?$/m

/** Each pattern matches an option that limits the failures. It captures the limit, which is 1 by default. */
const LIMIT_OPTIONS = [
  /\bpy\.?test\b[^;&|\n]*\s-[lqsv]*x[lqsvx]*(?!\S)/,
  /\s--?(?:exitfirst|failfast|fail-fast|stop-on-failure)(?!\S)/,
  /\s--(?:maxfail|max-failures|bail)(?:[= ](\d+))?(?!\S)/
]

/** Returns a reason if the test runner reached a failure limit, after which it runs no test. */
export function detectFailureLimit(
  { command, outputTail }: CommandOutput,
  run: EngineRun
): string | undefined {
  const failureCount = run.checks.filter(isFailing).length
  const hasReachedLimit = LIMIT_OPTIONS.some((pattern) => {
    const match = pattern.exec(command)
    const limit = Number(match?.[1] ?? 1)
    return match !== null && limit > 0 && failureCount >= limit
  })
  return hasReachedLimit || STOP_MESSAGE.test(outputTail)
    ? 'the test runner stopped at its failure limit. Remove that option, such as -x, --maxfail or --bail'
    : undefined
}
