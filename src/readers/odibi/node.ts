import { type Check, formatSubject } from '../../model/check.ts'
import { toCount, toObject, toText, toTextList, type JsonObject } from '../../util/json.ts'
import { formatCount } from '../../util/format.ts'
import { formatEngineError } from '../../util/engine-errors.ts'
import { type NodeFinding, createGateFinding, LOG_NAME, parseTestFinding } from './messages.ts'
import { describeRowCountViolation, measureRowCountMiss } from './row-count.ts'

interface NodeContext {
  pipeline: string
  name: string
  showValues: boolean
}

interface NodeFindings {
  blocking: NodeFinding[]
  warning: NodeFinding[]
}

/** Identifies the check for the node's execution, as opposed to one of its tests. */
const NODE_EXECUTION = { name: 'node', kind: 'execution' } as const

const findFailedGateStep = (steps: string[]): string | undefined =>
  steps.find((step) => step.startsWith('Gate failed'))

function createQuarantineFindings(steps: string[], keptRowCount: number | undefined): NodeFinding[] {
  const failures = steps.reduce(
    (sum, step) => sum + Number(/^Quarantined (\d+) rows/.exec(step)?.[1] ?? 0),
    0
  )
  if (failures === 0) return []
  const message = `${formatCount(failures, 'row was', 'rows were')} quarantined`
  return [
    {
      name: 'quarantine',
      kind: 'other',
      failures,
      total: keptRowCount === undefined ? undefined : keptRowCount + failures,
      message
    }
  ]
}

function parseSuccessfulNode(node: JsonObject, showValues: boolean): NodeFindings {
  const [steps, warnings] = [toTextList(node.execution_steps), toTextList(node.validation_warnings)]
  const rowCount = toCount(node.rows_out)
  const reasons = warnings.flatMap((text) => /^Gate: (.*)/.exec(text)?.[1] ?? [])
  const tests = warnings
    .filter((text) => !text.startsWith('Gate: '))
    .map((text) => parseTestFinding(text, rowCount, showValues))
  const warning = [...createQuarantineFindings(steps, rowCount), ...tests]
  const step = findFailedGateStep(steps)
  if (step || reasons.length > 0)
    return { blocking: [], warning: [...warning, createGateFinding(step, reasons)] }

  const gate = toObject(toObject(toObject(node.config_snapshot).validation).gate)
  const message = describeRowCountViolation(node, gate)
  const rowCountFindings: NodeFinding[] = message
    ? [{ name: 'row_count', kind: 'volume', message, missed_by: measureRowCountMiss(node, gate) }]
    : []
  return (gate.on_fail ?? 'abort') === 'abort'
    ? { blocking: rowCountFindings, warning }
    : { blocking: [], warning: [...warning, ...rowCountFindings] }
}

/**
 * A failed node has only `error_message`, which contains the cause, the exception type and the completed
 * steps.
 */
function parseFailedNode(node: JsonObject, showValues: boolean): NodeFindings {
  const [cause = '', type, ...rest] = (toText(node.error_message) ?? '').split(/^ {2}Type: (\w+)\r?$/m)
  const bullets = [...cause.matchAll(/^ {4}\* (.+)/gm)].map(([, text = '']) => text)
  const steps = [...rest.join('\n').matchAll(/^ {4}- (.+)/gm)].map(([, text = '']) => text)
  const warning = createQuarantineFindings(steps, undefined)
  if (type === 'GateFailedError')
    return { blocking: [createGateFinding(findFailedGateStep(steps), bullets)], warning }
  if (type === 'ValidationError' && bullets.length > 0)
    return { blocking: bullets.map((text) => parseTestFinding(text, undefined, showValues)), warning }
  const message =
    type === 'FileNotFoundError' && !showValues
      ? `A file does not exist. See ${LOG_NAME} for the full error.`
      : formatEngineError(cause.replace(/^[^]*?\n {2}Error: /, ''), LOG_NAME, showValues)
  return { blocking: [{ ...NODE_EXECUTION, isExecutionError: true, message }], warning }
}

/** A story does not list passing tests, so a node without findings yields one passing check. */
export function createNodeChecks(node: JsonObject, { pipeline, name, showValues }: NodeContext): Check[] {
  const toCheck = ({ isExecutionError, ...finding }: NodeFinding, status: Check['status']): Check => ({
    check_id: ['odibi', pipeline, name, finding.kind !== 'execution' && finding.name, finding.column]
      .filter(Boolean)
      .join('.'),
    engine: 'odibi',
    subject: formatSubject(name, finding.column),
    status: isExecutionError ? 'error' : status,
    severity: status === 'warn' ? 'warn' : 'error',
    unit:
      isExecutionError || finding.kind === 'execution'
        ? undefined
        : (finding.failures ?? finding.missed_by) === undefined
          ? 'unknown'
          : 'rows',
    ...finding,
    dataset: name
  })
  if (node.status === 'skipped') return [toCheck(NODE_EXECUTION, 'skipped')]
  const { blocking, warning } = (node.status === 'failed' ? parseFailedNode : parseSuccessfulNode)(
    node,
    showValues
  )
  const checks = [
    ...blocking.map((finding) => toCheck(finding, 'fail')),
    ...warning.map((finding) => toCheck(finding, 'warn'))
  ]
  return checks.length > 0 ? checks : [toCheck(NODE_EXECUTION, 'pass')]
}
