import type { Kind } from '../../model/check.ts'
import { inferKind } from '../shared/kinds.ts'
import {
  formatFailingRows,
  OUT_OF_BOUNDS_MESSAGE,
  formatDuplicateValues,
  formatRowCount,
  appendObservedValue
} from '../shared/messages.ts'
import { createErrorResult, type TestResult, parseTestResult } from './test-result.ts'
import type { TestCase } from './parse.ts'

/** Checks are named <model>__<field>__<type>. */
export function inferContractKind(name: string): Kind {
  const type = name.split('__').at(-1) ?? ''
  if (/^field_(is_present|type)$/.test(type)) return 'schema'
  if (/^field_(required|null_values)$/.test(type)) return 'completeness'
  return /^field_(enum|minimum|maximum)$/.test(type) ? 'validity' : inferKind(type)
}

/** Looks up the keys under "Diagnostics:". The sample rows that may follow are never read. */
function createDiagnosticLookup(body: string): (key: string) => string | undefined {
  const [text = ''] = body.split(/^Failed samples:/m, 1)
  const [, diagnostics = ''] = text.split(/^Diagnostics:/m)
  return (key) => new RegExp(`^${key}: (.+)`, 'm').exec(diagnostics)?.[1]
}

const parseCount = (text: string | undefined): number | undefined =>
  text !== undefined && /^\d{1,15}$/.test(text) ? Number(text) : undefined

/** Reports only count metrics, because the value of any other metric may be a cell value. */
function parseContractMetric(body: string): Omit<TestResult, 'status'> {
  const getDiagnostic = createDiagnosticLookup(body)
  const [metric, value, total] = [
    getDiagnostic('metric'),
    ...['value', 'row_count'].map(getDiagnostic).map(parseCount)
  ]
  if (value !== undefined) {
    if (metric === 'duplicate_count')
      return { failures: value, unit: 'values', message: formatDuplicateValues(value) }
    if (metric === 'row_count') return { message: formatRowCount(value) }
    const kind = metric === 'missing_count' ? 'completeness' : metric === 'invalid_count' && 'validity'
    if (kind)
      return { failures: value, unit: 'rows', total, message: formatFailingRows({ kind }, value, total) }
  }
  return {
    message: getDiagnostic('value')
      ? OUT_OF_BOUNDS_MESSAGE
      : 'The data does not meet this term of the contract'
  }
}

/** datacontract-cli writes a warning as <skipped>, and a SQL error as <failure>. */
export function parseContractResult(testcase: TestCase, showValues: boolean): TestResult {
  const result = parseTestResult(testcase, showValues)
  const [element] = testcase.resultElements ?? []
  if (!element) return result
  const isWarning = result.status === 'skipped' && /^Result: warning$/m.test(element.body)
  if (!isWarning && result.status !== 'fail') return result
  if (element.attributes.message?.startsWith('Error evaluating check'))
    return createErrorResult({ ...element, body: '' }, showValues)
  const { message = '', ...counts } = parseContractMetric(element.body)
  return {
    status: isWarning ? 'warn' : 'fail',
    unit: inferContractKind(testcase.name ?? '') === 'schema' ? 'cases' : 'unknown',
    ...counts,
    message: appendObservedValue(message, element.attributes.message, showValues)
  }
}
