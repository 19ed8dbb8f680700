import { OPTIONS, parseBooleanOption } from '../config/options.ts'
import { ConfigError } from '../model/settings.ts'
import { runGate } from '../pipeline/run.ts'
import { createCliNotificationConfig } from '../platforms/generic/notification-config.ts'
import { STDOUT_PATH, writeReports } from '../platforms/generic/write-reports.ts'
import { loadCiContext } from '../platforms/index.ts'
import { REPORT_FORMATS, type ReportFormat } from '../reporters/registry.ts'
import { parseArguments } from './arguments.ts'
import type { CliEnvironment } from './environment.ts'
import { createProgressWriter } from './progress.ts'

/** One flag per report format, whose value is the output path. */
const REPORT_FLAGS = Object.fromEntries(
  REPORT_FORMATS.map((format) => [format, { type: 'string' }])
) as Record<ReportFormat, { type: 'string' }>

const FLAGS = {
  ...OPTIONS,
  name: { type: 'string' },
  'pull-request': { type: 'boolean' },
  ...REPORT_FLAGS
} as const

const EMPTY_ARGUMENT_MESSAGE =
  'An argument is empty, possibly from an unset shell variable. Set the variable, or remove the argument.'

export async function runCheckCommand(args: string[], environment: CliEnvironment): Promise<number> {
  const { flags, positionals } = parseArguments('check', args, FLAGS)
  if (REPORT_FORMATS.filter((format) => flags[format] === STDOUT_PATH).length > 1)
    throw new ConfigError(
      'Only one report can be written to standard output. Pass a file path for the others.'
    )

  const options = { ...flags, results: positionals.join('\n') }
  const detectedContext = loadCiContext(environment)
  // The flag cannot be used to give a detected pull request the permissions of the default branch.
  const ciContext = parseBooleanOption('pull-request', flags)
    ? { ...detectedContext, isPullRequest: true, isDefaultBranch: false }
    : detectedContext
  const context = {
    ...ciContext,
    progress: createProgressWriter(environment),
    reportFile: flags.json,
    // A report on standard output must not be mixed with the commands' output.
    commandRuntime: REPORT_FORMATS.some((format) => flags[format] === STDOUT_PATH)
      ? { ...environment, stdout: environment.stderr }
      : environment,
    notifications: createCliNotificationConfig(flags.name, options, ciContext, environment.env)
  }
  const hasEmptyArgument = positionals.some((argument) => argument.trim() === '')
  const { exitCode } = await runGate(options, context, {
    configError: hasEmptyArgument ? new ConfigError(EMPTY_ARGUMENT_MESSAGE) : undefined,
    writeReports: ({ report }) => writeReports(report, flags, environment)
  })
  return exitCode
}
