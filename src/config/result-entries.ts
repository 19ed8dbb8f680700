import type { StepOutcome, ResultEntry } from '../model/evidence.ts'
import { ConfigError } from '../model/settings.ts'
import { quoteText } from '../util/format.ts'

const STEP_OUTCOMES: readonly string[] = ['success', 'failure', 'cancelled', 'skipped']
const EXIT_CODE = /^-?\d+$/
const EXPECTED_SYNTAX =
  'Expected an outcome (success, failure, cancelled, skipped or an exit code), then optional or allow-empty.'

function parseStepOutcome(token: string): StepOutcome | undefined {
  if (EXIT_CODE.test(token)) return Number(token) === 0 ? 'success' : 'failure'
  return STEP_OUTCOMES.includes(token) ? (token as StepOutcome) : undefined
}

const unquotePath = (path: string): string => path.trim().replace(/^(["'])(.*)\1$/, '$2')

/** Parses `path[: outcome] [optional] [allow-empty]`. */
export function parseResultEntry(text: string): ResultEntry {
  const throwEntryError = (reason: string): never => {
    throw new ConfigError(`The results line ${quoteText(text)} ${reason}`)
  }
  const colonIndex = `${text} `.replaceAll('\t', ' ').lastIndexOf(': ')
  if (colonIndex === -1) return { path: unquotePath(text), optional: false, allowEmpty: false }

  const entry: ResultEntry = {
    path: unquotePath(text.slice(0, colonIndex)),
    optional: false,
    allowEmpty: false
  }
  const suffix = text.slice(colonIndex + 1).toLowerCase()
  if (!entry.path) throwEntryError('has no path before the colon.')
  // A workflow expression with an unknown step id expands to an empty string, which leaves two adjacent spaces.
  if (suffix.trim() === '' || /^ {2}(optional|allow-empty)/.test(suffix)) {
    throwEntryError(
      'has no outcome after the colon. Check the step id in the expression, or remove the colon or the extra space.'
    )
  }
  for (const token of suffix.trim().split(/[\s,]+/)) {
    if (token === 'optional') entry.optional = true
    else if (token === 'allow-empty') entry.allowEmpty = true
    else if (entry.outcome === undefined && parseStepOutcome(token)) {
      entry.outcome = parseStepOutcome(token)
      if (EXIT_CODE.test(token)) entry.exitCode = Number(token)
    } else throwEntryError(`has ${quoteText(token)} after the colon. ${EXPECTED_SYNTAX}`)
  }
  return entry
}

function parseExclusion(line: string): string {
  const path = unquotePath(line.slice(1))
  if (path !== '' && !/:(\s|$)/.test(path)) return path
  throw new ConfigError(
    `The results line ${quoteText(line)} is invalid. After "!", expected only a file, directory or glob.`
  )
}

/** A line that starts with `!` excludes paths from all other lines, regardless of their order. */
export function parseResultEntries(text: string): ResultEntry[] {
  const lines = text
    .split(/\r\n?|\n/)
    .map((line) => line.trim())
    .filter((line) => line !== '' && !line.startsWith('# '))
  const excludedPaths = lines.filter((line) => line.startsWith('!')).map(parseExclusion)
  const entries = lines.filter((line) => !line.startsWith('!')).map(parseResultEntry)
  return excludedPaths.length > 0 ? entries.map((entry) => ({ ...entry, excludedPaths })) : entries
}

/** Returns the paths in `results` without their step outcomes, which differ between runs. */
export function listResultPaths(results = ''): string[] {
  try {
    return parseResultEntries(results).map(({ path }) => path)
  } catch {
    return []
  }
}
