import { parseArgs, type ParseArgsOptionsConfig } from 'node:util'
import { OPTIONS } from '../config/options.ts'
import { ConfigError } from '../model/settings.ts'
import { suggestSpelling } from '../util/spelling.ts'
import type { CommandName } from './help.ts'

type Flags<Config> = Partial<Record<keyof Config, string>>

const HELP_FLAGS = ['--help', '-h']
const BOOLEAN_FLAGS = new Set(
  Object.entries(OPTIONS)
    .flatMap(([name, { type }]) => (type === 'boolean' ? name : []))
    .concat('pull-request', 'tighten', 'slim', 'dbt-macros')
    .map((name) => `--${name}`)
)

/** Whether `previousArgument` is an option that takes the next argument as its value. */
const expectsValue = (previousArgument: string): boolean =>
  /^--[^=]+$/.test(previousArgument) && !BOOLEAN_FLAGS.has(previousArgument)

/** Ignores the value of an option: it may be untrusted text, and help exits with 0. */
export const isHelpRequested = (args: string[]): boolean =>
  args.some(
    (arg, index) =>
      HELP_FLAGS.includes(arg) && !expectsValue(args[index - 1] ?? '') && !args.slice(0, index).includes('--')
  )

/** Returns each flag as a string, like an action input. A repeatable flag has one line per value.
 * A boolean flag accepts `--name` and `--name=false`. */
export function parseArguments<Config extends ParseArgsOptionsConfig>(
  command: CommandName,
  args: string[],
  options: Config
): { flags: Flags<Config>; positionals: string[] } {
  const { tokens, positionals } = parseArgs({
    args,
    options,
    allowPositionals: true,
    strict: false,
    tokens: true
  })
  const helpHint = `See "dq-gate ${command} --help".`
  const flags: Record<string, string> = {}
  for (const token of tokens) {
    if (token.kind !== 'option') continue
    const { name, rawName, value, inlineValue } = token
    if (!Object.hasOwn(options, name)) {
      const knownFlags = Object.keys(options).map((option) => `--${option}`)
      throw new ConfigError(`Unknown option ${rawName}.${suggestSpelling(rawName, knownFlags)} ${helpHint}`)
    }
    if (
      options[name]?.type === 'string' &&
      (value === undefined || (!inlineValue && value.startsWith('--')))
    ) {
      throw new ConfigError(`${rawName} requires a value. ${helpHint}`)
    }
    if (options[name]?.multiple && value?.trim() === '')
      throw new ConfigError(
        `${rawName} is empty, possibly from an unset shell variable. Set it, or remove the option.`
      )
    flags[name] = options[name]?.multiple && name in flags ? `${flags[name]}\n${value}` : (value ?? 'true')
  }
  return { flags: flags as Flags<Config>, positionals }
}
