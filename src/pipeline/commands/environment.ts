import type { CiContext, Environment } from '../../model/platform.ts'
import type { Policy } from '../../model/policy.ts'
import { NOTIFIER_OPTIONS, NOTIFIERS } from '../../notifiers/registry.ts'

/** The action's inputs, and the runner's credentials for artifacts, caches and OIDC. */
const RUNNER_VARIABLE = /^(INPUT_|ACTIONS_(RUNTIME_|RESULTS_|CACHE_|ID_TOKEN_REQUEST_))/

/** Returns `env` without the runner's variables and without the notifiers' secrets, under any name. */
export function createCommandEnvironment(
  env: Environment,
  policy: Policy,
  { notifications }: Pick<CiContext, 'notifications'>
): Environment {
  const secretOptions = NOTIFIER_OPTIONS.filter(({ isSecret }) => isSecret)
  const ownerVariables = NOTIFIERS.flatMap((notifier) => notifier.listSecretVariables?.(policy) ?? [])
  // Variable names are case-insensitive on Windows.
  const secretNames = new Set(
    [...secretOptions.map(({ variable }) => variable), ...ownerVariables].map((name) => name.toUpperCase())
  )
  const variables = Object.entries(env)
  const secretValues = new Set(
    [
      ...secretOptions.map(({ input }) => notifications?.options[input]),
      ...variables.filter(([name]) => secretNames.has(name.toUpperCase())).map(([, value]) => value?.trim())
    ].filter(Boolean)
  )
  return Object.fromEntries(
    variables.filter(
      ([name, value]) => !RUNNER_VARIABLE.test(name.toUpperCase()) && !secretValues.has(value?.trim())
    )
  )
}
