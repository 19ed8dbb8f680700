import type { Environment } from '../../model/platform.ts'

/** Returns the first value that is not empty. */
export const getFirstVariable = (env: Environment, names: string[]): string | undefined =>
  names.map((name) => env[name]).find(Boolean)
