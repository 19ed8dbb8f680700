import packageJson from '../../package.json' with { type: 'json' }
import { ConfigError } from '../model/settings.ts'
import { getErrorMessage } from '../util/errors.ts'
import { escapeLogCommands, sanitizeLine } from '../util/sanitize.ts'
import { quoteText } from '../util/format.ts'
import { suggestSpelling } from '../util/spelling.ts'
import { isHelpRequested } from './arguments.ts'
import { runCheckCommand } from './check.ts'
import type { CliEnvironment } from './environment.ts'
import { COMMAND_HELP, type CommandName, HELP } from './help.ts'

type RunCommand = (args: string[], environment: CliEnvironment) => number | Promise<number>

/** Only `check` is loaded at start-up. */
const COMMAND_LOADERS: Record<CommandName, () => RunCommand | Promise<RunCommand>> = {
  check: () => runCheckCommand,
  ratchet: async () => (await import('./ratchet.ts')).runRatchetCommand,
  explain: async () => (await import('./explain.ts')).runExplainCommand,
  suggest: async () => (await import('./suggest.ts')).runSuggestCommand,
  init: async () => (await import('./init/index.ts')).runInitCommand
}

function parseCommandName(text: string | undefined): CommandName {
  if (text !== undefined && Object.hasOwn(COMMAND_LOADERS, text)) return text as CommandName
  const message =
    text === undefined
      ? 'No command was given.'
      : `Unknown command ${quoteText(text)}.${suggestSpelling(text, Object.keys(COMMAND_LOADERS))}`
  throw new ConfigError(`${message} Try "dq-gate check RESULTS", or see "dq-gate --help".`)
}

async function runCommand(args: string[], environment: CliEnvironment): Promise<number> {
  const [command, ...commandArgs] = args
  if (command === 'help' || isHelpRequested(args)) {
    const [topic] = args.filter((arg) => arg !== 'help' && !arg.startsWith('-'))
    environment.stdout.write(topic === undefined ? HELP : COMMAND_HELP[parseCommandName(topic)])
    return 0
  }
  if (command === '--version' || command === '-v') {
    environment.stdout.write(`${packageJson.version}\n`)
    return 0
  }
  const runSelectedCommand = await COMMAND_LOADERS[parseCommandName(command)]()
  return runSelectedCommand(commandArgs, environment)
}

/** Returns the exit code. */
export async function main(args: string[], environment: CliEnvironment): Promise<number> {
  try {
    return await runCommand(args, environment)
  } catch (error) {
    for (const line of error instanceof ConfigError ? error.messages : [getErrorMessage(error)]) {
      environment.stderr.write(`dq-gate: ${escapeLogCommands(sanitizeLine(line))}\n`)
    }
    return 2
  }
}
