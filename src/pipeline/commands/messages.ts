import type { EvidenceError } from '../../model/evidence.ts'
import { READERS } from '../../readers/registry.ts'
import { extractExceptionText, TRACEBACK } from '../../readers/shared/parsing.ts'
import { type ErrorFormat, formatEngineError } from '../../util/engine-errors.ts'
import type { ShellResult } from '../../util/shell-command.ts'
import { stripVTControlCharacters } from 'node:util'

/** A shell word without command substitution or escapes, whose end could not be found reliably. */
const WORD = /(?:"[^"`\\(]*"|'[^']*'|[^\s"'`\\(;&|])/.source
const PREFIX = new RegExp(`^(?:(?:\\w+=${WORD}*|cd\\s+${WORD}+\\s*(?:&&|;))\\s+)*`)
const PROGRAM = /^"?(?:[\w.:~-]*[\\/])*([\w.+-]{1,40})"?(?:[\s;]|$)/

/** Returns the position and the program. Arguments and variable assignments may contain secrets. */
export function formatCommandName(command: string, index: number): string {
  const program = PROGRAM.exec(command.replace(PREFIX, ''))?.[1]
  return `command ${index + 1}${program ? ` (${program})` : ''}`
}

const SHELL_ERROR_CLASSES: NonNullable<ErrorFormat['errorClasses']> = [
  {
    patterns: [/: (?:command )?not found$|is not recognized as an internal or external command/mu],
    formatMessage: () => 'The program is not installed or not on PATH'
  },
  {
    patterns: [/No module named '?([\w.]{1,128})/u],
    formatMessage: (name) => `The Python module ${name} is not installed`,
    capturesKeywordsOnly: true
  },
  {
    patterns: [/No such file or directory|cannot find the (?:file|path) specified/u],
    formatMessage: () => 'A file or directory does not exist'
  },
  {
    patterns: [/^\S*sh: .*: Permission denied$/mu],
    formatMessage: () => 'The program is not executable, or a file is not accessible'
  }
]

/** Omits the progress lines before the error, which could match an error class. */
function extractErrorText(outputTail: string): string {
  const output = stripVTControlCharacters(outputTail)
  if (output.includes(TRACEBACK)) return extractExceptionText(output)
  const lines = output.trimEnd().split(/\r?\n/)
  const errorIndex = lines.findIndex((line) => /error\b(?!=0)|exception\b/i.test(line))
  return lines.slice(errorIndex === -1 ? -5 : errorIndex).join('\n')
}

const formatRemainder = (remainingCount: number): string =>
  remainingCount > 0 ? ' The remaining commands were not started.' : ''

export function createCommandFailedError(
  { exitCode, outputTail }: ShellResult,
  remainingCount: number,
  showValues: boolean
): EvidenceError {
  const errorClasses = READERS.flatMap(({ commandErrorClasses = [] }) => commandErrorClasses)
  const errorText = extractErrorText(outputTail)
  const cause = errorText.trim()
    ? formatEngineError(errorText, 'the log', showValues, {
        errorClasses: errorClasses.concat(SHELL_ERROR_CLASSES)
      })
    : 'It printed no error. Check the command, and that "results" matches its output.'
  return {
    code: 'command failed',
    message: `The command exited with code ${exitCode} and wrote no result.${formatRemainder(remainingCount)} ${cause}`
  }
}

export const createCancelledError = (remainingCount: number): EvidenceError => ({
  code: 'step cancelled',
  message: `The command was cancelled, so its results may be incomplete.${formatRemainder(remainingCount)} Rerun the step.`
})
