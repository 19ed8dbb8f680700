import vendors from 'ci-info/vendors.json' with { type: 'json' }
import type { Environment } from '../../model/platform.ts'

/** A variable that must be set, an operator on one (`env`) or several (`any`) variables, or expected values. */
type Condition = string | Condition[] | Record<string, string | string[] | undefined>

function matchesCondition(condition: Condition | undefined, env: Environment): boolean {
  if (condition === undefined) return false
  if (typeof condition === 'string') return Boolean(env[condition])
  if (Array.isArray(condition)) return condition.every((part) => matchesCondition(part, env))
  const { env: name, any, ne, includes } = condition
  if (typeof name !== 'string') {
    return Array.isArray(any)
      ? any.some((variable) => env[variable])
      : Object.entries(condition).every(([variable, expected]) => env[variable] === expected)
  }
  const value = env[name]
  if (!value) return false
  if (Array.isArray(any)) return any.includes(value)
  return typeof includes === 'string' ? value.includes(includes) : value !== ne
}

/**
 * Returns the ids of the ci-info vendors whose variables in `env` mark a pull request. The package's own `isPR`
 * is not used: it reads `process.env` on import, and is null under `CI=false`, which some build tools require.
 */
export const findPullRequestVendors = (env: Environment): string[] =>
  (vendors as { constant: string; env: Condition; pr?: Condition }[])
    .filter((vendor) => matchesCondition(vendor.env, env) && matchesCondition(vendor.pr, env))
    .map(({ constant }) => constant)
