import type { Evidence } from '../model/evidence.ts'
import type { CiContext } from '../model/platform.ts'
import type { RunConfig } from './run-config.ts'

export interface CommandStepResult {
  /** The results that the commands wrote. Absent if there is no command. */
  commandResults?: Evidence
  /** The time after the commands, which may take hours. */
  now: number
}

/** Runs the `run` commands, whose code is loaded only if there are any. */
export async function runCommandStep(config: RunConfig, context: CiContext): Promise<CommandStepResult> {
  if (config.commands.length === 0) return { now: context.now }
  const startSeconds = process.uptime()
  const commandResults = await (await import('./commands/index.ts')).runCommands(config, context)
  return { commandResults, now: context.now + Math.round((process.uptime() - startSeconds) * 1000) }
}
