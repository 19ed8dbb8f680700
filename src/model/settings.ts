import type { ResultEntry } from './evidence.ts'
import { formatLocation, type SourceLocation } from './location.ts'

export const FAIL_ON = ['error', 'warning', 'any', 'never'] as const
export type FailOn = (typeof FAIL_ON)[number]

/** The defaults of the policy keys that apply even if there is no policy file. */
export const POLICY_DEFAULTS = {
  fail_on: 'error',
  max_age: '24h',
  allow_empty: false,
  show_values: false,
  overridable: ['drift']
} as const

interface Override {
  reason: string
  by: string
}

/** `index` is from 1 to `total`. */
export interface Shard {
  index: number
  total: number
}

export interface Settings {
  results: ResultEntry[]
  failOn: FailOn
  /** In milliseconds. `Infinity` if `max-age` is off. */
  maxAge: number
  allowEmpty: boolean
  showValues: boolean
  /** If undefined, it is inferred from the results. */
  partial?: boolean
  /** In lower case. The `files` tests with one of these do not run. */
  skipTags: string[]
  /** Set in a shard run. Only the merging job saves the history, comments, notifies and publishes. */
  shard?: Shard
  /** The path of the history file. */
  state?: string
  override?: Override
  /** Globs of the dataset names, data file paths or check ids to which `override` applies. */
  overrideScope?: string[]
  /** The checks ran on a sample of the rows. If undefined, it is inferred from the results. */
  sampled?: boolean
}

/** One configuration error. `message` states the key, the value found and the value expected. */
export interface ConfigErrorDetail {
  message: string
  location?: SourceLocation
}

/** Returns `file:line: message`, or `message` if the error has no location. */
export const formatConfigError = ({ message, location }: ConfigErrorDetail): string =>
  location ? `${formatLocation(location)}: ${message}` : message

/** Invalid options, policy or ratchet file. */
export class ConfigError extends Error {
  readonly details: ConfigErrorDetail[]
  /** `details`, formatted. */
  readonly messages: string[]

  constructor(...errors: (string | ConfigErrorDetail)[]) {
    const details = errors.map((error) => (typeof error === 'string' ? { message: error } : error))
    const messages = details.map(formatConfigError)
    super(messages.join('\n'))
    this.details = details
    this.messages = messages
  }
}
