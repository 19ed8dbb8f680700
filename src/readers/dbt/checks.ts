import { selectArguments } from '../../model/check-arguments.ts'
import { type Check, type Status, formatSubject } from '../../model/check.ts'
import { toCount, toObject, toText, type JsonObject } from '../../util/json.ts'
import { formatCount, formatNumber } from '../../util/format.ts'
import { inferKind } from '../shared/kinds.ts'
import {
  formatFailingRows,
  formatUnacceptedValues,
  formatDuplicateValues,
  type RowCheck,
  appendObservedValue
} from '../shared/messages.ts'
import { DBT_LOG, formatDbtError } from './errors.ts'
import { getResourceType, unquoteColumn } from './manifest.ts'
import { toCheckId, type RowContext, getRowStatus } from './rows.ts'
import { classifyFailCalc, getTestUnit } from './counts.ts'
import { getTestDefinition } from './definition.ts'
import { describeUnitTestDiff } from './unit-test-diff.ts'

/** Generic tests whose query returns one row for each failing row of the dataset. */
const ROW_LEVEL_TESTS =
  /^(not_null|relationships(_where)?|expression_is_true|accepted_range|not_empty_string|expect_column_values?_(lengths_)?to_(not_)?(be_null|be_between|match_\w+|equal))$/

const isDefault = (value: unknown, defaultValue: string): boolean => (value ?? defaultValue) === defaultValue

/** Without a manifest, infers a built-in test's type from the prefix of its node name. */
const inferBuiltInTestName = (name: string): string | undefined =>
  /^(?:source_)?(unique|not_null|accepted_values|relationships)_/.exec(name)?.[1]

function formatFailureMessage(check: RowCheck, failures?: number, total?: number): string {
  const { type } = check
  if (failures === undefined) return 'The test failed'
  if (type === 'unique' || type === 'expect_column_values_to_be_unique')
    return formatDuplicateValues(failures)
  if (type === 'unique_combination_of_columns' || type === 'expect_compound_columns_to_be_unique')
    return formatCount(failures, 'combination repeats', 'combinations repeat')
  if (type === 'accepted_values' || type === 'not_accepted_values') return formatUnacceptedValues(failures)
  if (type && ROW_LEVEL_TESTS.test(type)) return formatFailingRows(check, failures, total)
  if (check.kind === 'freshness') return 'The newest row is too old'
  return `The test's query returned ${formatCount(failures, 'row')}`
}

const formatUnitTestFailure = ({ message }: JsonObject): string =>
  ["The model's output differs from the expected rows", describeUnitTestDiff(toText(message) ?? '')]
    .filter(Boolean)
    .join(': ')

export function createTestCheck(id: string, status: Status, row: JsonObject, context: RowContext): Check {
  const { manifest, showValues } = context
  const node = manifest.getNode(id)
  const config = toObject(node.config)
  const isUnitTest = getResourceType(id) === 'unit_test'
  const nodeName = toText(node.name) ?? id.split('.')[isUnitTest ? 3 : 2] ?? id
  const genericTestName = toText(toObject(node.test_metadata).name)
  const testType =
    genericTestName ?? (node.name === undefined && !isUnitTest ? inferBuiltInTestName(nodeName) : undefined)
  const kind = testType ? inferKind(testType) : node.name === undefined && !isUnitTest ? 'other' : 'logic'

  const datasetId = manifest.findTestedDataset(id, node)
  const datasetNode = datasetId === undefined ? {} : manifest.getNode(datasetId)
  const dataset = datasetId && manifest.getDatasetName(datasetId)
  const quotedColumn =
    toText(node.column_name) ?? toText(toObject(toObject(node.test_metadata).kwargs).column_name)
  const column = dataset && quotedColumn && unquoteColumn(quotedColumn)

  const calculation = classifyFailCalc(config)
  const isFailed = status === 'fail' || status === 'warn'
  const reportedFailures = toCount(row.failures) ?? toCount(row.message)
  // dbt 1.x reports 0 failures for a test that passes under a threshold, regardless of the actual count.
  const isCountUnreported = status === 'pass' && reportedFailures === 0 && !isDefault(config.warn_if, '!= 0')
  const hasCount = (isFailed || status === 'pass') && !isCountUnreported && calculation !== 'value'
  const failures = hasCount ? reportedFailures : undefined
  const isRowLevel =
    calculation === 'table rows'
      ? testType === 'unique' || testType === 'accepted_values'
      : calculation === 'result rows' && ROW_LEVEL_TESTS.test(testType ?? '')
  const coversDataset = isRowLevel && !config.where && !config.limit
  const total =
    coversDataset && datasetId && failures !== undefined ? context.datasets.get(datasetId)?.rows : undefined

  let message: string | undefined
  if (status === 'error' && isUnitTest && row.message === 'Error')
    message = `The model's output differs from the expected rows, or the test crashed. See ${DBT_LOG}.`
  else if (status === 'error') message = formatDbtError(toText(row.message) ?? '', showValues)
  else if (isFailed) {
    if (isUnitTest) message = appendObservedValue(formatUnitTestFailure(row), row.message, showValues)
    else if (calculation === 'value')
      message = appendObservedValue("The test's fail_calc is outside its threshold", row.failures, showValues)
    else if (calculation === 'result rows' || failures === undefined) {
      const referencedId = manifest.getParents(id).find((parent) => parent !== datasetId)
      message = formatFailureMessage(
        { kind, type: testType, target: referencedId && dataset && manifest.getDatasetName(referencedId) },
        failures,
        total
      )
    } else if (isRowLevel) message = formatFailingRows({ kind, type: testType }, failures, total)
    else if (testType === 'equal_rowcount') message = `The row counts differ by ${formatNumber(failures)}`
    else message = `The test's fail_calc returned ${formatNumber(failures)}`
  }
  const getUnit = (): Check['unit'] =>
    isUnitTest
      ? context.isDbt2
        ? 'ambiguous'
        : 'cases'
      : getTestUnit({ type: testType, kind, config }, reportedFailures, context.isDbt2 === true)
  return {
    check_id: toCheckId(id),
    engine: 'dbt',
    subject: formatSubject(dataset, column),
    status,
    // --warn-error turns a warning into a failure without changing the manifest.
    severity: status !== 'fail' && toText(config.severity)?.toLowerCase() === 'warn' ? 'warn' : 'error',
    failures,
    unit: isFailed ? getUnit() : undefined,
    total,
    message,
    owner: manifest.getOwner(node, datasetNode, quotedColumn),
    name: genericTestName ?? nodeName,
    kind,
    dataset,
    column,
    tags: manifest.getTags(node, datasetNode),
    location: manifest.getLocation(node),
    definition: getTestDefinition(node),
    // The manifest has a test's `kwargs` unrendered, unlike its `config`.
    arguments: selectArguments(toObject(node.test_metadata).kwargs, ['model', 'column_name']),
    // A test has a relation only if store_failures is set.
    failures_table:
      status === 'fail' || status === 'warn' ? toText(row.relation_name ?? node.relation_name) : undefined
  }
}

/** Creates the check for a model, seed, snapshot or hook that failed to build. */
export function createBuildErrorCheck(
  id: string,
  row: JsonObject,
  { manifest, showValues }: RowContext
): Check {
  const node = manifest.getNode(id)
  const type = getResourceType(id)
  const dataset = ['model', 'seed', 'snapshot'].includes(type) ? manifest.getDatasetName(id) : undefined
  const errorText = toText(row.message) ?? ''
  return {
    check_id: toCheckId(id),
    engine: 'dbt',
    subject: dataset,
    status: 'error',
    severity: 'error',
    message:
      getRowStatus(row) === 'partial success'
        ? `Some batches failed to build. See ${DBT_LOG} for the errors.`
        : formatDbtError(errorText, showValues),
    owner: manifest.getOwner({}, node),
    name: dataset ? `build ${type}` : manifest.getDatasetName(id),
    kind: 'execution',
    dataset,
    tags: manifest.getTags(node),
    location: manifest.getLocation(node)
  }
}
