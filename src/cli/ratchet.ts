import { formatRatchetEntry } from '../config/format-ratchet.ts'
import { OPTIONS, parseBooleanOption } from '../config/options.ts'
import { getBaseId } from '../evaluation/check-ids.ts'
import type { UnboundedFailure } from '../evaluation/ratchet-update.ts'
import type { Check } from '../model/check.ts'
import { ConfigError } from '../model/settings.ts'
import { type RatchetOperation, updateRatchetFile } from '../pipeline/ratchet.ts'
import { loadCiContext } from '../platforms/index.ts'
import { formatReason } from '../reporters/view.ts'
import { formatCount, quoteText } from '../util/format.ts'
import { DAY, formatIsoDate, parseDate } from '../util/time.ts'
import { parseArguments } from './arguments.ts'
import type { CliEnvironment } from './environment.ts'
import { printLines } from './print.ts'
import { createProgressWriter } from './progress.ts'

const DEFAULT_EXPIRY_DAYS = 30
const MAX_LIST_ITEMS = 20

const FLAGS = {
  run: OPTIONS.run,
  config: OPTIONS.config,
  'max-age': OPTIONS['max-age'],
  'allow-empty': OPTIONS['allow-empty'],
  partial: OPTIONS.partial,
  sampled: OPTIONS.sampled,
  'skip-tags': OPTIONS['skip-tags'],
  state: OPTIONS.state,
  reason: { type: 'string' },
  until: { type: 'string' },
  tighten: { type: 'boolean' }
} as const

function parseUntil(text: string | undefined, now: number): string {
  if (text === undefined) return formatIsoDate(now + DEFAULT_EXPIRY_DAYS * DAY)
  const until = parseDate(text)
  if (!until)
    throw new ConfigError(
      `--until has an invalid or ambiguous date, ${quoteText(text)}. Expected YYYY-MM-DD.`
    )
  const today = formatIsoDate(now)
  if (until < today)
    throw new ConfigError(`--until is ${until}, which has passed. Expected ${today} or later.`)
  return until
}

function parseOperation(flags: Partial<Record<keyof typeof FLAGS, string>>, now: number): RatchetOperation {
  if (parseBooleanOption('tighten', flags)) {
    if (flags.until !== undefined) throw new ConfigError('--tighten changes no dates. Remove --until.')
    return { type: 'tighten' }
  }
  const reason = flags.reason?.replace(/\s+/g, ' ').trim()
  if (!reason)
    throw new ConfigError(
      'ratchet requires --reason TEXT, which states why the failures are tolerated, or --tighten.'
    )
  return { type: 'add', reason, until: parseUntil(flags.until, now) }
}

const describeBlocker = (check: Check): string =>
  `${(check.kind === 'evidence' && check.subject) || getBaseId(check)}: ${formatReason(check) || `status ${check.status}`}`

function formatListItems(items: string[]): string[] {
  const lines = items.slice(0, MAX_LIST_ITEMS)
  if (items.length > lines.length) lines.push(`and ${items.length - lines.length} more`)
  return lines.map((line) => `  ${line}`)
}

/** Lists every failure, so that all the entries can be pasted at once. */
function formatUnboundedFailures(failures: UnboundedFailure[], fileName: string): string[] {
  const groups = Map.groupBy(
    failures,
    ({ cause, countFix }) => `Not comparable: ${cause}.${countFix ? ` To count rows, ${countFix}.` : ''}`
  )
  return [
    '',
    `${formatCount(failures.length, 'failure')} got no entry, because no ceiling can show that the failure is no worse. Make each check count rows and rerun, or paste its line into ${fileName} to tolerate any number of failures.`,
    ...[...groups].flatMap(([heading, group]) => [
      '',
      `# ${heading}`,
      ...group.map(({ entry }) => formatRatchetEntry(entry))
    ])
  ]
}

export async function runRatchetCommand(args: string[], environment: CliEnvironment): Promise<number> {
  const { flags, positionals } = parseArguments('ratchet', args, FLAGS)
  const { fileName, isEvidenceValid, changes, unboundedFailures, blockers } = await updateRatchetFile(
    { ...flags, results: positionals.join('\n') },
    parseOperation(flags, environment.now),
    {
      ...loadCiContext(environment),
      progress: createProgressWriter(environment),
      commandRuntime: environment
    }
  )
  const blockerLines = formatListItems(blockers.map(describeBlocker))
  if (!isEvidenceValid)
    throw new ConfigError(`The results cannot be trusted, so ${fileName} was not changed.`, ...blockerLines)

  printLines(environment.stdout, [
    `${fileName}: ${formatCount(changes.length, 'change')}.`,
    ...formatListItems(changes)
  ])
  if (unboundedFailures.length > 0)
    printLines(environment.stdout, formatUnboundedFailures(unboundedFailures, fileName))
  if (blockers.length > 0) {
    printLines(environment.stdout, [
      '',
      `${formatCount(blockers.length, 'blocker remains', 'blockers remain')}. An entry cannot cover status error. To raise or waive max_failures, or to extend until, edit the file.`,
      ...blockerLines
    ])
  }
  return 0
}
