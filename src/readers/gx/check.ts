import { maskTimestamps } from '../../model/check-definition.ts'
import { type Check, formatSubject } from '../../model/check.ts'
import { toCount, toNumber, toObject, toText, toTextList } from '../../util/json.ts'
import { formatEngineError } from '../../util/engine-errors.ts'
import { inferKind } from '../shared/kinds.ts'
import { parseOwner } from '../shared/owner.ts'
import { measureFailure } from './counts.ts'
import { encodeExpectationDefinition } from './definition.ts'
import type { Expectation } from './expectation.ts'
import { formatFailureMessage } from './messages.ts'

function getFailureCount({ type = '', result }: Expectation): number | undefined {
  if (type.startsWith('expect_column_distinct_values_')) {
    const [unexpectedCount, missingCount] = [toCount(result.unexpected_count), toCount(result.missing_count)]
    return (unexpectedCount ?? missingCount) === undefined
      ? undefined
      : (unexpectedCount ?? 0) + (missingCount ?? 0)
  }
  if (type !== 'unexpected_rows_expectation') return toCount(result.unexpected_count)
  const countText = /^(\d+) unexpected row/.exec(toText(result.observed_value) ?? '')?.[1]
  return countText ? Number(countText) : toCount(result.observed_value)
}

interface ExpectationContext {
  suite: string
  dataset?: string
  showValues: boolean
}

export function createExpectationCheck(
  expectation: Expectation,
  { suite, dataset, showValues }: ExpectationContext
): Check {
  const { type = 'unknown', success, exceptionMessage, description, kwargs, meta, result } = expectation
  const kind = inferKind(type)
  const column = toText(kwargs.column) ?? toNumber(kwargs.column)?.toString()
  const subject = formatSubject(dataset, column)
  const status = exceptionMessage !== undefined || success === undefined ? 'error' : success ? 'pass' : 'fail'
  const failures = status === 'error' ? undefined : getFailureCount(expectation)

  let message: string | undefined
  if (status === 'error')
    message = formatEngineError(exceptionMessage ?? '', "GX's result or log", showValues)
  else if (status === 'fail') message = formatFailureMessage(expectation, kind, failures, showValues)
  // A `total` of 0 would mean that the dataset is empty.
  const isEmptySubset = Boolean(kwargs.row_condition) && result.element_count === 0
  const tags = toTextList(meta.tags)
  return {
    check_id: ['gx', suite, type, subject].filter(Boolean).join('.'),
    engine: 'gx',
    subject,
    status,
    severity: expectation.severity,
    failures,
    ...(status === 'fail' ? measureFailure(expectation, failures) : undefined),
    total: failures === undefined || isEmptySubset ? undefined : toCount(result.element_count),
    message: message && description ? `${description}: ${message}` : message,
    owner: parseOwner(meta.owner),
    name: type,
    kind,
    dataset,
    column,
    tags: tags.length > 0 ? tags : undefined,
    definition: encodeExpectationDefinition(toObject(JSON.parse(maskTimestamps(JSON.stringify(kwargs)))))
  }
}
