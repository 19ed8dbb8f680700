import type { Severity } from '../../model/check.ts'
import { type JsonObject, toObject, toText } from '../../util/json.ts'

/** One expectation result, normalized across GX versions and serialization methods. */
export interface Expectation {
  type?: string
  success?: boolean
  severity: Severity
  description?: string
  kwargs: JsonObject
  meta: JsonObject
  result: JsonObject
  /** Defined if the expectation raised an exception; empty if its message is unknown. */
  exceptionMessage?: string
}

/** `exceptionInfo` is either one exception or a map from metric id to exception. */
function findExceptionMessage(exceptionInfo: JsonObject): string | undefined {
  const exception = [exceptionInfo, ...Object.values(exceptionInfo).map(toObject)].find(
    (entry) => entry.raised_exception === true
  )
  return exception && (toText(exception.exception_message) ?? '')
}

export function parseExpectation(value: unknown): Expectation {
  const entry = toObject(value)
  const config = toObject(entry.expectation_config ?? entry)
  const meta = toObject(config.meta)
  // GX writes a default `severity`, so an explicit `meta.severity` takes precedence.
  const severity = toText(meta.severity) ?? toText(config.severity) ?? ''
  return {
    type: toText(config.type) ?? toText(config.expectation_type),
    success: typeof entry.success === 'boolean' ? entry.success : undefined,
    severity: /^(warn|warning|info)$/i.test(severity.trim()) ? 'warn' : 'error',
    description: toText(config.description),
    kwargs: toObject(config.kwargs),
    meta,
    result: toObject(entry.result),
    exceptionMessage: findExceptionMessage(toObject(entry.exception_info))
  }
}

/** `describe()` omits nested exceptions, so a failure with an empty `result` is treated as an exception. */
export function markOmittedExceptions(expectations: Expectation[]): void {
  const isEmpty = ({ result }: Expectation): boolean => Object.keys(result).length === 0
  // With the BOOLEAN_ONLY result format, every `result` is empty.
  if (expectations.every(isEmpty)) return
  for (const expectation of expectations.filter(isEmpty)) {
    const isAlwaysEmpty =
      expectation.type === 'expect_column_to_exist' ||
      JSON.stringify(expectation.kwargs.result_format ?? '').includes('BOOLEAN_ONLY')
    if (expectation.success === false && !isAlwaysEmpty) expectation.exceptionMessage ??= ''
  }
}
