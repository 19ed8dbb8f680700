import { type Check, formatSubject, type Kind } from '../../model/check.ts'
import { formatEngineError } from '../../util/engine-errors.ts'
import { truncateText } from '../../util/format.ts'
import { computeShortHash } from '../../util/hash.ts'
import { joinCheckId } from '../shared/check-id.ts'
import { appendObservedValue } from '../shared/messages.ts'

/** An entry of `SchemaErrors.message`, or a record of `SchemaErrors.failure_cases`. */
export interface Failure {
  dataset?: string
  column?: string
  /** The check's name with its arguments, such as `isin(['a', 'b'])`, or its custom error text. */
  checkText: string
  /** The index of the check in its column or schema. */
  checkIndex?: string
  hasCrashed: boolean
  /** Contains cell values. */
  errorText: string
}

/** By check name, the kind and the message. */
const FAILURE_TYPES: [RegExp, Kind, string][] = [
  [/^not_nullable$/, 'completeness', 'Some rows have no value'],
  [/^((field|multiple_fields)_uniqueness|(multiindex_)?unique)$/, 'uniqueness', 'Some rows are duplicates'],
  [
    /^(column_in_(dataframe|index)|no_regex_column_match|add_missing_has_default)$/,
    'schema',
    'The column does not exist'
  ],
  [/^(column_in_schema|multiindex_strict)$/, 'schema', 'A column is not in the schema'],
  [
    /^(column_ordered|dataframe_column_labels_unique|field_name)$/,
    'schema',
    'The columns are not as expected'
  ],
  [/^dtype$/, 'schema', 'The column has the wrong type'],
  [/^coerce_dtype$/, 'schema', 'A value could not be converted to the type of the column']
]

/** Sorts the arguments, because Python prints a set in a different order in each process. */
const hashArguments = (argumentText: string): string =>
  computeShortHash(
    argumentText
      .replace(/^\((?:frozenset\()?[[{]?|[\]}]?\){1,2}$/g, '')
      .split(', ')
      .sort()
      .join()
  )

/**
 * Only failures are listed, so an id cannot depend on whether another check has the same name. It always includes
 * the check's arguments, or the index of a lambda.
 */
function getDiscriminator(name: string, argumentText: string, checkIndex?: string): string | undefined {
  if (argumentText !== '') return hashArguments(argumentText)
  return name === '<lambda>' ? checkIndex : undefined
}

export function toCheck(failure: Failure, showValues: boolean): Check {
  const { dataset, column, checkText, checkIndex, hasCrashed, errorText } = failure
  const [fullName = ''] = checkText.split(/[([{]/, 1)
  const name = truncateText(fullName.trim(), 80) || 'check'
  const [
    ,
    kind = column === undefined ? 'logic' : 'validity',
    message = 'The data does not pass this check'
  ] = FAILURE_TYPES.find(([pattern]) => pattern.test(name)) ?? []
  const discriminator = getDiscriminator(name, checkText.slice(fullName.length), checkIndex)
  return {
    check_id: joinCheckId('pandera', dataset, column, name, discriminator),
    engine: 'pandera',
    subject: formatSubject(dataset, column),
    status: hasCrashed ? 'error' : 'fail',
    severity: 'error',
    // The list of failing values may be capped without an indication, so it gives no count.
    unit: /^(column_in_dataframe|dtype)$/.test(name) ? 'cases' : 'unknown',
    message: hasCrashed
      ? formatEngineError(errorText, "pandera's result file", showValues)
      : appendObservedValue(message, errorText, showValues),
    name,
    kind,
    dataset,
    column
  }
}
