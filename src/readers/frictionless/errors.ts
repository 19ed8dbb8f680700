import { type Check, formatSubject, type Kind } from '../../model/check.ts'
import { computeShortHash } from '../../util/hash.ts'
import { type JsonObject, toCount, toText, toTextList } from '../../util/json.ts'
import { joinCheckId } from '../shared/check-id.ts'
import { appendObservedValue, formatFailingRows } from '../shared/messages.ts'

/** By error type or constraint name, the kind and the message for a failure without a row count. */
const FAILURE_TYPES = new Map<string, [Kind, string?]>([
  ['required', ['completeness']],
  ['blank-row', ['completeness']],
  ['missing-cell', ['completeness']],
  ['required-value', ['completeness', 'A required value is in no row']],
  ['unique-error', ['uniqueness']],
  ['primary-key', ['uniqueness']],
  ['duplicate-row', ['uniqueness']],
  ['foreign-key', ['integrity']],
  ['row-constraint', ['logic']],
  ['extra-cell', ['other']],
  ['sequential-value', ['logic', 'The values are not sequential']],
  ['deviated-value', ['validity', 'A value is an outlier']],
  ['deviated-cell', ['validity', 'The size of a cell is an outlier']],
  ['row-count', ['volume', 'The row count is not the declared one']],
  ['table-dimensions', ['volume', 'The number of rows or columns is outside its limits']],
  ['byte-count', ['integrity', 'The file size is not the declared one']],
  ['hash-count', ['integrity', 'The hash of the file is not the declared one']],
  ['field-count', ['schema', 'The column count is not the declared one']],
  ['missing-label', ['schema', 'The column is not in the header']],
  ['incorrect-label', ['schema', 'The header has another name at the position of this column']],
  ['extra-label', ['schema', 'The header has a column that is not in the schema']],
  ['blank-label', ['schema', 'The header has a column with no name']],
  ['duplicate-label', ['schema', 'The header has a duplicate name']],
  ['blank-header', ['schema', 'The header is empty']],
  ['unmatched-header', ['schema', 'The header does not match the schema']]
])

const ERROR_MESSAGES = new Map([
  ['scheme-error', 'The file does not exist or cannot be opened'],
  ['format-error', 'The file is not in the declared format'],
  ['encoding-error', 'The file is not in the declared encoding'],
  ['compression-error', 'The file cannot be decompressed'],
  ['source-error', 'The file cannot be read to its end'],
  ['check-error', 'A check of the checklist cannot run']
])

/** Without a schema, the field name of these errors is a label, which is a cell value if the header is missing. */
const TYPES_WITHOUT_COLUMN = /^(extra|blank|duplicate)-label$|^extra-cell$/

/** Version 4 has `code` instead of `type`, and adds "-error" to some codes. */
function getErrorType({ type, code }: JsonObject): string {
  const text = toText(type ?? code) ?? ''
  return /^[\w-]{1,60}$/.test(text) ? text.replace(/(?<=-key)-error$/, '') : 'error'
}

/** These errors can occur with an inferred schema. Any other one names a field of a schema or a checklist. */
const TYPES_WITHOUT_SCHEMA = /^(type-error|missing-cell|deviated-cell|truncated-value|ascii-value)$/

/** Replaces a field name that may be a cell of the first row with the field's position. */
function getColumnNames(error: JsonObject, type: string, declaredNames?: Set<unknown>): string[] {
  const names = TYPES_WITHOUT_COLUMN.test(type) ? [] : toTextList(error.fieldNames ?? error.fieldName)
  if (!TYPES_WITHOUT_SCHEMA.test(type)) return names
  const position = toCount(error.fieldPosition ?? error.fieldNumber) ?? 1
  return names.map((name) => (declaredNames?.has(name) ? name : `column ${position}`))
}

function createCheck(error: JsonObject, { dataset, declaredNames }: ErrorContext): Check {
  const type = getErrorType(error)
  const note = toText(error.note) ?? ''
  const name = (type === 'constraint-error' && /^constraint "(\w+)"/.exec(note)?.[1]) || type
  const columns = getColumnNames(error, type, declaredNames)
  const column = columns.length === 1 ? columns[0] : undefined
  // Errors of the descriptor, the checklist and the source have no tags.
  const isEvaluated = toTextList(error.tags).length > 0
  const discriminator = type === 'row-constraint' ? computeShortHash(note) : toText(error.referenceName)
  return {
    check_id: joinCheckId('frictionless', dataset ?? 'package', columns.join('+'), name, discriminator),
    engine: 'frictionless',
    subject: formatSubject(dataset, column),
    status: isEvaluated ? 'fail' : 'error',
    severity: 'error',
    name,
    kind: isEvaluated ? (FAILURE_TYPES.get(name)?.[0] ?? 'validity') : 'execution',
    dataset,
    column
  }
}

interface ErrorContext {
  dataset?: string
  /** Undefined if validation stopped before the last row, in which case no error is counted. */
  rowCount?: number
  showValues: boolean
  declaredNames?: Set<unknown>
}

function describeErrors(check: Check, errors: JsonObject[], rowCount: number | undefined): Partial<Check> {
  const { name, kind, status } = check
  if (status === 'error')
    return { message: ERROR_MESSAGES.get(name) ?? 'The descriptor is invalid or cannot be read' }
  const fixedMessage = FAILURE_TYPES.get(name)?.[1]
  if (fixedMessage)
    return { message: fixedMessage, unit: /^(missing|incorrect)-label$/.test(name) ? 'cases' : 'unknown' }
  const rowNumbers = new Set(errors.flatMap((error) => toCount(error.rowPosition ?? error.rowNumber) ?? []))
  if (rowNumbers.size === 0) return { message: 'The table does not pass this check', unit: 'unknown' }
  const rowCheck = { kind, target: toText(errors[0]?.referenceName) }
  const message = formatFailingRows(rowCheck, rowNumbers.size, rowCount)
  return rowCount === undefined
    ? { message: `At least ${message}`, unit: 'capped' }
    : { message, failures: rowNumbers.size, total: rowCount, unit: 'rows' }
}

/** Frictionless lists one error per cell. Returns one check per column and rule. */
export function groupErrors(errors: JsonObject[], context: ErrorContext): Check[] {
  const { rowCount, showValues } = context
  const groups = new Map<string, { check: Check; members: JsonObject[] }>()
  for (const error of errors) {
    const check = createCheck(error, context)
    const group = groups.get(check.check_id) ?? { check, members: [] }
    group.members.push(error)
    groups.set(check.check_id, group)
  }
  return Array.from(groups.values(), ({ check, members }) => {
    const { message = '', ...counts } = describeErrors(check, members, rowCount)
    return { ...check, ...counts, message: appendObservedValue(message, members[0]?.message, showValues) }
  })
}
