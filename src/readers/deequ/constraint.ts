import type { Kind } from '../../model/check.ts'
import { computeShortHash } from '../../util/hash.ts'

export interface Constraint {
  /** The analyzer, such as Completeness. */
  name: string
  kind: Kind
  column?: string
  /** A hash of the arguments other than the column. They contain SQL, so they are never shown. */
  argumentsHash?: string
}

const KINDS_BY_NAME: [RegExp, Kind][] = [
  [/^Size$/, 'volume'],
  [/^Completeness$/, 'completeness'],
  [/^(Uniqueness|Distinctness|UniqueValueRatio|DuplicateRowCount)$/, 'uniqueness'],
  [/^Column(Count|Exists)$/, 'schema'],
  [/^DatasetMatch/, 'integrity'],
  [/^(CustomSql|Correlation|MutualInformation)$/, 'logic']
]

/** Matches `SizeConstraint(Size(` and `PatternMatchConstraint(`. Some constraints have no closing parenthesis. */
const CONSTRAINT_PREFIX = /^(?:\w+Constraint\((?=[A-Z]\w*\())?(\w+?)(?:Constraint)?\(/
const SEQUENCE = /(?:List|Vector|(?:Wrapped)?Array(?:Buffer|Seq)?|Stream)\(([^()]*)\)/g
const COLUMN_NAME = /^`?([\p{L}\p{N}_][\p{L}\p{N}_ .-]{0,127})`?$/u

/** Returns the argument that names the columns, as written. */
function findColumnArgument(name: string, argumentText: string): string | undefined {
  if (/^(Size|ColumnCount|CustomSql|DatasetMatch\w*)$/.test(name)) return undefined
  const sequences = [...argumentText.matchAll(SEQUENCE)]
  if (name === 'Compliance') return sequences.at(-1)?.[1]
  return sequences[0]?.index === 0 ? sequences[0][1] : /^[^,)]*/.exec(argumentText)?.[0]
}

/** Removes what differs between JVM processes and between Deequ releases: object addresses and unset options. */
const normalizeArguments = (argumentText: string): string =>
  argumentText
    .replace(/\$\$Lambda[^,)]*|@[\da-f]{1,8}(?=[,)])/g, '')
    .replace(SEQUENCE, '$1')
    .split(/[,()]/)
    .filter((token) => token !== '' && token !== 'None')
    .join()

function inferConstraintKind(text: string, name: string, column: string | undefined): Kind {
  if (text.startsWith('AnomalyConstraint(')) return 'drift'
  if (/^ComplianceConstraint\(Compliance\((Combined|Any) Completeness,/.test(text)) return 'completeness'
  const kind = KINDS_BY_NAME.find(([pattern]) => pattern.test(name))?.[1]
  return kind ?? (column === undefined && name === 'Compliance' ? 'logic' : 'validity')
}

/** Parses the Scala `toString` of a constraint, in which commas and parentheses are not escaped. */
export function parseConstraint(text: string): Constraint {
  const [prefix, name] = CONSTRAINT_PREFIX.exec(text) ?? []
  if (prefix === undefined || name === undefined) {
    // hasPattern accepts any text as the constraint's name.
    return /^[\w -]{1,80}$/.test(text)
      ? { name: text, kind: 'validity' }
      : { name: 'constraint', kind: 'other', argumentsHash: computeShortHash(text) }
  }
  const argumentText = text.slice(prefix.length)
  const columnArgument = findColumnArgument(name, argumentText) ?? ''
  const column = COLUMN_NAME.exec(columnArgument)?.[1]
  const normalizedArguments = normalizeArguments(argumentText)
  return {
    name,
    kind: inferConstraintKind(text, name, column),
    column,
    argumentsHash: normalizedArguments === (column ?? '') ? undefined : computeShortHash(normalizedArguments)
  }
}
