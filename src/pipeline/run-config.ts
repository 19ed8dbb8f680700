import { parseCommands } from '../config/commands.ts'
import { type PolicyFiles, readPolicyFiles, resolvePolicy } from '../config/load-policy.ts'
import { type Options, resolveSettings } from '../config/options.ts'
import { listResultPaths } from '../config/result-entries.ts'
import type { CiContext } from '../model/platform.ts'
import type { Policy } from '../model/policy.ts'
import type { ParseOptions } from '../model/reader.ts'
import type { Settings } from '../model/settings.ts'
import type { CompanionScan } from '../readers/large-files.ts'
import { startEarlyScan } from '../readers/read-evidence.ts'
import { openRepository } from './repository.ts'

/** What is read before the commands, which may modify tracked files. */
export interface RunConfig {
  options: Options
  commands: string[]
  policyFiles: PolicyFiles
  policy: Policy
  settings: Settings
  repository: Awaited<ReturnType<typeof openRepository>>
  parseOptions: ParseOptions
  earlyScan?: CompanionScan
}

/** Reads the policy and the base commit, and resolves the settings. */
export async function loadRunConfig(options: Options, context: CiContext): Promise<RunConfig> {
  const { cwd, isPullRequest } = context
  const commands = parseCommands(options.run ?? '')
  const earlyScan = commands.length > 0 ? undefined : startEarlyScan(listResultPaths(options.results), cwd)
  const policyFiles = readPolicyFiles(options.config, cwd)
  const policy = await resolvePolicy(policyFiles)
  const settings = resolveSettings(options, policy, context.actor)
  const repository = await openRepository(policyFiles, settings, context)
  const needsLineage = Boolean(
    settings.shard ?? repository.base ?? (isPullRequest && policy.changed_datasets)
  )
  const parseOptions = { showValues: settings.showValues, needsLineage }
  return { options, commands, policyFiles, policy, settings, repository, parseOptions, earlyScan }
}
