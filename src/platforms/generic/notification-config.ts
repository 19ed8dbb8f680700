import { resolve } from 'node:path'
import type { Options } from '../../config/options.ts'
import { listResultPaths } from '../../config/result-entries.ts'
import type { NotificationConfig } from '../../model/notifier.ts'
import type { CiContext, Environment } from '../../model/platform.ts'
import { readNotifierOptions } from '../../notifiers/registry.ts'

/** Reads each notifier option from its `DQ_GATE_` variable. */
export function createCliNotificationConfig(
  name: string | undefined,
  { state, config, results }: Options,
  { cwd, runUrl }: CiContext,
  env: Environment
): NotificationConfig {
  // Two gates with the same PagerDuty key must not share an incident, so an unnamed gate is identified by its paths.
  const paths = state ? [state] : [config ?? '.', ...listResultPaths(results)]
  return {
    sender: { id: name || paths.map((path) => resolve(cwd, path)).join('\n'), label: name, runUrl },
    options: readNotifierOptions(({ variable }) => env[variable]?.trim()),
    env
  }
}
