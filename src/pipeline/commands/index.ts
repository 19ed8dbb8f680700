import { stripVTControlCharacters } from 'node:util'
import type { EngineRun, Evidence } from '../../model/evidence.ts'
import type { CiContext } from '../../model/platform.ts'
import { READERS } from '../../readers/registry.ts'
import { createResultTracker } from '../../readers/result-tracker.ts'
import { runShellCommand } from '../../util/shell-command.ts'
import { createCommandEnvironment } from './environment.ts'
import { createCancelledError, createCommandFailedError, formatCommandName } from './messages.ts'
import type { CommandOutput } from '../../model/reader.ts'
import type { RunConfig } from '../run-config.ts'

/** Sets the `completeness` of each of `runs` whose reader detects that the failed command stopped early. */
function markEarlyStops(runs: EngineRun[], { command, outputTail }: CommandOutput): void {
  const output = { command, outputTail: stripVTControlCharacters(outputTail) }
  for (const run of runs) {
    const reason = READERS.find(({ id }) => id === run.engine)?.detectEarlyStop?.(output, run)
    if (reason) run.completeness = { is: 'incomplete', reason }
  }
}

/** Runs `commands` in order, and reads the result files that each one wrote before the next one starts. */
export async function runCommands(
  { commands, settings: { results, showValues }, policy, parseOptions }: RunConfig,
  context: CiContext
): Promise<Evidence> {
  const { cwd, commandRuntime, reportFile } = context
  if (!commandRuntime) throw new Error('the entry point provides no environment for "run"')
  const env = createCommandEnvironment(commandRuntime.env, policy, context)
  const tracker = await createResultTracker(results, cwd, parseOptions)
  let hasFailure = false
  let hasAnyResults = false
  for (const [index, command] of commands.entries()) {
    const name = formatCommandName(command, index)
    const remainingCount = commands.length - index - 1
    const isRetry = READERS.some(({ retryCommandPattern }) => retryCommandPattern?.test(command))
    // A retry has nothing to rerun after a success, and may fail if the attempt selected no node.
    if (isRetry && hasAnyResults && !hasFailure) {
      commandRuntime.stderr.write(`dq-gate: skipping ${name}, a retry, because no command failed\n`)
      continue
    }
    commandRuntime.stderr.write(`dq-gate: running ${name}\n`)
    await tracker.waitForNewTimestamp()
    const shellResult = await runShellCommand(command, { ...commandRuntime, cwd, env })
    const { result, hasResults, writtenRuns } = await tracker.readWrittenFiles(
      name,
      shellResult.exitCode,
      isRetry
    )
    if (shellResult.exitCode !== 0) markEarlyStops(writtenRuns, { ...shellResult, command })
    hasFailure ||= shellResult.exitCode !== 0
    hasAnyResults ||= hasResults
    if (shellResult.isCancelled) result.error = createCancelledError(remainingCount)
    else if (shellResult.exitCode !== 0 && !hasResults)
      result.error = createCommandFailedError(shellResult, remainingCount, showValues)
    if (result.error) break
  }
  return tracker.buildEvidence(reportFile)
}
