import type { Check } from '../model/check.ts'
import { GATE_ENGINE } from '../model/codes.ts'
import { type ExpectedChange, toNameList } from '../model/expected-change.ts'
import type { Report } from '../model/report.ts'

/** The `expected_changes` entries that drift blockers propose, as YAML. */

/** An override does not apply after the merge, so a pull request is offered only the entry. */
export const formatExpectedChangesHint = ({ pull_request }: Report): string =>
  `If the change is intended, add this to the policy (or to its existing expected_changes) with your reason${pull_request ? '' : ', or rerun with override-reason'}:`

/** Replaces entries that exceed a format's size limit, because a truncated entry is not valid YAML. */
export const LONG_ENTRIES_HINT =
  'If the change is intended, copy its expected_changes entry from the log into the policy.'

/** A plain scalar that YAML reads as a string. */
const PLAIN_SCALAR = /^(?!(?:true|false|null)$)[a-z_][\w.]*(?: [a-z]+)*$/i
/** Escapes what an output format would alter, or interpret as a code fence or a log command. */
const escapeUnsafeCharacters = (text: string): string =>
  text.replace(/[\p{C}`#<]|(?! )\p{Z}|(?<= ) /gu, escapeCharacter)

const escapeCharacter = (character: string): string =>
  `\\U${character.codePointAt(0)?.toString(16).padStart(8, '0')}`

function formatValue(value: string | number | string[]): string {
  if (Array.isArray(value)) return `[${value.map(formatValue).join(', ')}]`
  if (typeof value === 'number' || PLAIN_SCALAR.test(value)) return String(value)
  return escapeUnsafeCharacters(JSON.stringify(value))
}

function formatEntry({ until, reason, ...description }: ExpectedChange): string {
  const fields = Object.entries(description).map(([key, value]) => `${key}: ${formatValue(value)}`)
  return `{ ${fields.join(', ')}, until: ${until}, reason: ${formatValue(reason)} }`
}

/** Returns one line for each entry that `checks` propose. The columns of a dataset share one entry. */
function formatEntries(checks: Check[]): string[] {
  // Only findings propose entries: any other record may come from an untrusted report.
  const entries = checks.flatMap(({ engine, expected_changes = [] }) =>
    engine === GATE_ENGINE ? expected_changes : []
  )
  const groups = Map.groupBy(entries, (entry) => (entry.columns ? entry.dataset : entry))
  const lines = Array.from(groups.values(), (group) => {
    const [entry] = group as [ExpectedChange]
    const columns = group.flatMap((member) => toNameList(member.columns))
    return formatEntry(entry.columns ? { ...entry, columns } : entry)
  })
  return [...new Set(lines)]
}

/** Returns the lines of a YAML block with the first `limit` entries for `blockers`, or none if they propose none. */
export function formatExpectedChangesBlock(blockers: Check[], limit = 200): string[] {
  const lines = formatEntries(blockers).map((line) => `  - ${line}`)
  if (lines.length === 0) return []
  const omittedLine = `  # ${lines.length - limit} more are in the JSON report`
  return ['expected_changes:', ...lines.slice(0, limit), ...(lines.length > limit ? [omittedLine] : [])]
}

/** Returns the entries of one check on a line of at most `maxLength`, for the formats that have no code block. */
export function formatExpectedChangesLine(check: Check, maxLength = Infinity): string | undefined {
  const entries = formatEntries([check])
  if (entries.length === 0) return undefined
  const yaml = entries.length === 1 ? `- ${entries.join()}` : `[${entries.join(', ')}]`
  const line = `If the change is intended, add to expected_changes in the policy: ${yaml}`
  return line.length > maxLength ? LONG_ENTRIES_HINT : line
}
