import type { NotificationConfig } from '../model/notifier.ts'

/** Undefined if the variable is unset or blank. `name` comes from the policy, so inherited properties are ignored. */
export const readVariable = ({ env }: NotificationConfig, name: string): string | undefined =>
  (Object.hasOwn(env, name) && env[name]?.trim()) || undefined
