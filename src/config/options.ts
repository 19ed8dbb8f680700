import type { Policy } from '../model/policy.ts'
import { FAIL_ON, POLICY_DEFAULTS, type Settings, ConfigError } from '../model/settings.ts'
import { parseDuration } from '../util/time.ts'
import { quoteText } from '../util/format.ts'
import { parseResultEntries } from './result-entries.ts'
import { parseShard } from './shard.ts'

/** The options that the action takes as inputs and the CLI as flags, under the same names. */
export const OPTIONS = {
  run: { type: 'string', multiple: true },
  config: { type: 'string' },
  'fail-on': { type: 'string' },
  'max-age': { type: 'string' },
  'allow-empty': { type: 'boolean' },
  partial: { type: 'boolean' },
  sampled: { type: 'boolean' },
  'skip-tags': { type: 'string' },
  shard: { type: 'string' },
  publish: { type: 'boolean' },
  'show-values': { type: 'boolean' },
  state: { type: 'string' },
  'override-reason': { type: 'string' },
  'override-scope': { type: 'string' }
} as const

/** The unparsed option values. An empty string means that the option is not set. */
export type Options = Partial<Record<keyof typeof OPTIONS | 'results', string>>

export function parseChoice<Choice extends string>(
  name: string,
  text: string | undefined,
  choices: readonly Choice[]
): Choice | undefined {
  const normalizedText = text?.trim().toLowerCase()
  if (!normalizedText) return undefined
  const choice = choices.find((candidate) => candidate === normalizedText)
  if (choice) return choice
  throw new ConfigError(`${name} is ${quoteText(text ?? '')}. Use one of: ${choices.join(', ')}.`)
}

export function parseBooleanOption<Name extends string>(
  name: Name,
  options: Partial<Record<Name, string>>
): boolean | undefined {
  const choice = parseChoice(name, options[name], ['true', 'false'])
  return choice && choice === 'true'
}

/** Splits `text` at commas and line breaks. */
const parseList = (text = ''): string[] =>
  text
    .split(/[,\n]/)
    .map((item) => item.trim())
    .filter(Boolean)

function parseMaxAge(text: string): number {
  const maxAgeMs = text.toLowerCase() === 'off' ? Infinity : parseDuration(text)
  if (maxAgeMs !== undefined) return maxAgeMs
  throw new ConfigError(`max-age is ${quoteText(text)}. Use a duration such as 90m, 24h or 7d, or off.`)
}

/** Resolves each setting with this precedence: `options`, then `policy`, then `POLICY_DEFAULTS`. */
export function resolveSettings(options: Options, policy: Policy, actor = 'unknown'): Settings {
  const overrideReason = options['override-reason']?.trim()
  const shard = parseShard(options.shard)
  // Only validated here: the run's permissions apply it.
  parseBooleanOption('publish', options)
  const partial = parseBooleanOption('partial', options)
  const results = parseResultEntries(options.results ?? '')
  if (results.length === 0 && !policy.files?.length) {
    throw new ConfigError(
      'No results were named. Pass a file, directory or glob, such as target/run_results.json.'
    )
  }
  return {
    results,
    failOn: parseChoice('fail-on', options['fail-on'], FAIL_ON) ?? policy.fail_on ?? POLICY_DEFAULTS.fail_on,
    maxAge: parseMaxAge(options['max-age']?.trim() || (policy.max_age ?? POLICY_DEFAULTS.max_age)),
    allowEmpty:
      parseBooleanOption('allow-empty', options) ?? policy.allow_empty ?? POLICY_DEFAULTS.allow_empty,
    showValues:
      parseBooleanOption('show-values', options) ?? policy.show_values ?? POLICY_DEFAULTS.show_values,
    partial: shard ? true : partial,
    shard,
    sampled: parseBooleanOption('sampled', options),
    skipTags: parseList(options['skip-tags']?.toLowerCase()),
    overrideScope: parseList(options['override-scope']),
    state: options.state?.trim() || undefined,
    override: overrideReason ? { reason: overrideReason, by: actor } : undefined
  }
}
