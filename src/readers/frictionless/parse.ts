import { type Check, isFailing } from '../../model/check.ts'
import type { Dataset } from '../../model/dataset.ts'
import type { EvidenceError, ParseResult } from '../../model/evidence.ts'
import type { ParseContext } from '../../model/reader.ts'
import { formatList } from '../../util/format.ts'
import { type JsonObject, toArray, toCount, toObject, toText, toTextList } from '../../util/json.ts'
import { assertCheckLimit } from '../shared/parsing.ts'
import { createDeclaredNameLookup } from './declared-schemas.ts'
import { groupErrors } from './errors.ts'

/** By defect of a task, its evidence error. `names` lists the affected resources. */
const EVIDENCE_ERRORS = {
  rowLimit: (names: string): EvidenceError => ({
    code: 'cut off',
    message: `Validation of ${names} stopped before the last row. Remove --limit-rows.`
  }),
  errorLimit: (names: string): EvidenceError => ({
    code: 'cut off',
    message: `Validation of ${names} stopped at the error limit, so later errors are unknown. Fix the errors, or raise --limit-errors.`
  }),
  missingErrors: (names: string): EvidenceError => ({
    code: 'incomplete result',
    message: `The errors listed for ${names} do not agree with "valid" and "stats". Save the report unmodified.`
  }),
  noRows: (names: string): EvidenceError => ({
    code: 'no checks',
    message: `No row of ${names} was checked, because there is none. Load the data, or add "allow-empty" to the results line.`,
    excusedBy: 'allow-empty'
  })
}

interface Task {
  dataset: Dataset
  checks: Check[]
  defect?: keyof typeof EVIDENCE_ERRORS
}

const hasMissingErrors = ({ valid, stats }: JsonObject, errorCount: number): boolean =>
  errorCount < (toCount(toObject(stats).errors) ?? 0) || (valid !== true && errorCount === 0)

function findTaskDefect(task: JsonObject): Task['defect'] {
  const warnings = toTextList(task.warnings)
  if (warnings.some((warning) => warning.startsWith('reached error limit')) || task.partial === true)
    return 'errorLimit'
  if (warnings.some((warning) => warning.startsWith('reached '))) return 'rowLimit'
  return hasMissingErrors(task, toArray(task.errors).length) ? 'missingErrors' : undefined
}

/** If the file has no header, `labels` is its first row. */
function parseColumns(labels: string[], declaredNames: Set<unknown>): Dataset['columns'] {
  const isHeader = labels.length > 0 && labels.every((label) => declaredNames.has(label))
  return isHeader ? Object.fromEntries(labels.map((label) => [label, {}])) : undefined
}

function parseTask(
  task: JsonObject,
  getDeclaredNames: (resource: string) => Set<unknown>,
  showValues: boolean
): Task {
  // Version 4 has the name and the row count under `resource`.
  const resource = toObject(task.resource)
  const name = toText(task.name ?? resource.name) ?? 'resource'
  const errors = toArray(task.errors).map(toObject)
  const defect = findTaskDefect(task)
  const isTable = (task.type ?? 'table') === 'table'
  // After a check-error, Frictionless omits that check and reads the table.
  const isFullyRead =
    isTable && !defect && errors.every(({ type, tags }) => toArray(tags).length > 0 || type === 'check-error')
  // A row count of 0 is omitted.
  const rows = isFullyRead ? (toCount(toObject(resource.stats ?? task.stats).rows) ?? 0) : undefined
  const labels = toTextList(task.labels)
  const declaredNames = getDeclaredNames(name)
  const checks = groupErrors(errors, { dataset: name, rowCount: rows, showValues, declaredNames })
  const dataset = { name, rows, columns: parseColumns(labels, declaredNames) }
  if (checks.length > 0 || defect)
    return { dataset, checks, defect: defect ?? (rows === 0 ? 'noRows' : undefined) }
  const check: Check = {
    check_id: `frictionless.${name}`,
    engine: 'frictionless',
    subject: name,
    // The content of a file that is not a table is not validated.
    status: isTable ? 'pass' : 'skipped',
    severity: 'error',
    total: rows,
    name: 'validate',
    kind: 'validity',
    dataset: name
  }
  return { dataset, checks: [check] }
}

export function parseResults(report: JsonObject, context: ParseContext): ParseResult {
  const { showValues } = context
  assertCheckLimit(toArray(report.tasks).length)
  const getDeclaredNames = createDeclaredNameLookup(context)
  const tasks = toArray(report.tasks).map((task) => parseTask(toObject(task), getDeclaredNames, showValues))
  const packageChecks = groupErrors(toArray(report.errors).map(toObject), { showValues }).map(
    (check): Check => ({ ...check, check_id: 'frictionless.run', status: 'error' })
  )
  const checks = packageChecks.concat(tasks.flatMap((task) => task.checks))
  const errors = [...Map.groupBy(tasks, ({ defect }) => defect)].flatMap(([defect, group]) =>
    defect ? EVIDENCE_ERRORS[defect](formatList(group.map(({ dataset }) => dataset.name))) : []
  )
  const hasMissingTasks = tasks.length < (toCount(toObject(report.stats).tasks) ?? 0)
  if (hasMissingTasks || (report.valid === false && errors.length === 0 && !checks.some(isFailing)))
    errors.push(EVIDENCE_ERRORS.missingErrors('the package'))
  return {
    is: 'result',
    runs: [{ engine: 'frictionless', checks, datasets: tasks.map(({ dataset }) => dataset), errors }]
  }
}
