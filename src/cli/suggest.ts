import { statSync } from 'node:fs'
import { resolve } from 'node:path'
import { createFileStore } from '../history/file-store.ts'
import { suggestPolicy } from '../history/suggest.ts'
import { ConfigError } from '../model/settings.ts'
import { isPathGlob } from '../model/file-patterns.ts'
import { MAX_STATE_BYTES } from '../model/limits.ts'
import { STATE_TITLE } from '../model/stored-formats.ts'
import { readText } from '../util/files.ts'
import { OPTIONS } from '../config/options.ts'
import { parseArguments } from './arguments.ts'
import type { CliEnvironment } from './environment.ts'
import { printLines } from './print.ts'

/** A history contains its title. A missing JSON file is reported as a missing history. */
function isHistoryFile(path: string): boolean {
  const stats = statSync(path, { throwIfNoEntry: false })
  if (!stats?.isFile()) return !stats && path.endsWith('.json') && !isPathGlob(path)
  return stats.size <= MAX_STATE_BYTES && readText(path).includes(`"${STATE_TITLE}"`)
}

export async function runSuggestCommand(args: string[], environment: CliEnvironment): Promise<number> {
  const { cwd, stdout } = environment
  const { flags, positionals } = parseArguments('suggest', args, { state: OPTIONS.state })
  if (positionals.length > (flags.state ? 0 : 1))
    throw new ConfigError('suggest accepts one file. Quote a glob, so that the shell does not expand it.')
  const inputPath = flags.state ?? positionals[0]
  if (!inputPath)
    throw new ConfigError(
      'suggest requires a data file, or --state FILE. In Actions, that file is history.json in the newest dq-gate-history artifact.'
    )
  if (!flags.state && !isHistoryFile(resolve(cwd, inputPath))) {
    await (await import('./suggest-file.ts')).printFileSuggestion(inputPath, environment)
    return 0
  }
  const loadResult = await createFileStore(inputPath, cwd).load(true)
  if (loadResult.status === 'unavailable') throw new ConfigError(loadResult.message)
  if (loadResult.status === 'absent') {
    throw new ConfigError(
      `There is no history in ${inputPath}. suggest requires two weeks of "dq-gate check --state ${inputPath}".`
    )
  }
  printLines(stdout, suggestPolicy(loadResult.history))
  return 0
}
