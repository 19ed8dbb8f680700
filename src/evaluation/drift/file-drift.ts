import { isSameMaskedColumn } from '../../model/column-labels.ts'
import { isFlatFormat } from '../../model/data-format.ts'
import { getDatasetKey } from '../../model/dataset.ts'
import type { DataFile } from '../../model/evidence.ts'
import type { Columns, DatasetHistory, RowMeasurement } from '../../model/history.ts'
import type { EvaluationContext } from '../context.ts'
import type { ResolvedDataset } from '../datasets/resolve-policies.ts'
import { getDataFileSourceKey } from '../datasets/source-keys.ts'
import {
  findRemovedTables,
  getFileMeasurements,
  getHistoryBaseline,
  getPublishedBaseline,
  type RunMeasurements
} from '../files/baseline.ts'
import { type ResolvedTable, resolveTablePolicy } from '../files/table-policy.ts'
import type { Finding } from '../finding.ts'
import type { TimestampResolver } from '../timestamps.ts'
import { type DriftResult, listFailingFindings, mergeDriftResults } from './drift-result.ts'
import { evaluateLayoutDrift } from './layout-drift.ts'
import { evaluateRowCountDrift } from './row-count-drift.ts'
import { evaluateSchemaDrift, type FailingSchemaFindings } from './schema-drift.ts'
import { createTableChange } from './observed-change.ts'

/** Gives each baseline column the name of the same column in `columns`, if either name is masked. */
function alignMaskedColumns(baselineColumns: Columns, columns: Columns = {}): Columns {
  const newNames = Object.keys(columns).filter((name) => !Object.hasOwn(baselineColumns, name))
  return Object.fromEntries(
    Object.entries(baselineColumns).map(([name, column]) => [
      Object.hasOwn(columns, name)
        ? name
        : (newNames.find((newName) => isSameMaskedColumn(name, newName)) ?? name),
      column
    ])
  )
}

/** Returns the row counts to compare `table` with, or undefined if the table is expected to be empty and is. */
function selectRowCountSeries(
  table: ResolvedTable,
  latestSeries: RowMeasurement[] = [],
  historySeries: RowMeasurement[] | undefined,
  isEmptyAllowed: boolean
): RowMeasurement[] | undefined {
  const { against = 'previous', days } = table.policy.row_count ?? {}
  // A manifest has one row count, so a median or a `days` filter uses the history if it has the table.
  const series = against !== 'previous' || days !== undefined ? (historySeries ?? latestSeries) : latestSeries
  if (!isEmptyAllowed) return series
  if (table.measurements[0]?.rows === 0) return undefined
  return (series.at(-1)?.rows === 0 ? (historySeries ?? []) : series).filter(({ rows }) => rows > 0)
}

function createTableFinding(table: ResolvedDataset, change?: 'added' | 'dropped'): Finding {
  const isBlocking = change !== 'added' || table.policy.schema === 'exact'
  return {
    code: 'table_change',
    kind: 'drift',
    dataset: table.name,
    location: table.getLocation('schema'),
    outcome: change ? 'failed' : 'passed',
    severity: isBlocking ? 'error' : 'warn',
    message: change ? `The table was ${change}` : 'No change',
    observedChanges: change && [createTableChange(table.name, change)]
  }
}

/** Compares the tables of `file` with its published version if there is one, otherwise with the history. */
export function evaluateFileDrift(
  file: DataFile,
  runMeasurements: RunMeasurements,
  failingFindings: FailingSchemaFindings,
  getTimestamp: TimestampResolver,
  context: EvaluationContext
): DriftResult {
  if (!file.isStructureValid) return {}
  const { policy, settings } = context
  const measurements = getFileMeasurements(file, runMeasurements.datasets)
  const tables = measurements.map((measurement) => resolveTablePolicy(measurement, file, policy))
  const historyBaseline = getHistoryBaseline(file, runMeasurements, context.baseline)
  const fileBaseline = getPublishedBaseline(file) ?? historyBaseline

  const sourceKey = getDataFileSourceKey(file)
  const compareTable = (table: ResolvedTable, tableBaseline: DatasetHistory | undefined): DriftResult[] => {
    const isEmptyAllowed =
      table.policy.allow_empty ??
      (settings.allowEmpty && table.hasDefaultThreshold && isFlatFormat(file.format))
    const historySeries = historyBaseline.get(getDatasetKey(table.name))?.rows
    const series = selectRowCountSeries(table, tableBaseline?.rows, historySeries, isEmptyAllowed)
    const baselineColumns = tableBaseline?.columns[sourceKey]
    const columnsBySource = baselineColumns && {
      [sourceKey]: alignMaskedColumns(baselineColumns, table.measurements[0]?.columns)
    }
    return [
      series ? evaluateRowCountDrift(table, series, getTimestamp, context) : {},
      table.measurements[0]?.columns
        ? evaluateSchemaDrift(table, columnsBySource, failingFindings, context)
        : {},
      evaluateLayoutDrift(table, tableBaseline?.layouts?.[sourceKey])
    ]
  }
  // The table of a flat file is named after the file, so its name in the baseline may differ.
  if (isFlatFormat(file.format))
    return mergeDriftResults(
      tables.flatMap((table) => compareTable(table, [...fileBaseline.values()].at(-1)))
    )
  if (fileBaseline.size === 0) return { isBaselineMissing: true }
  const tableResults = tables.flatMap((table) => {
    const tableBaseline = fileBaseline.get(getDatasetKey(table.name))
    return tableBaseline
      ? [{ findings: [createTableFinding(table)] }, ...compareTable(table, tableBaseline)]
      : { findings: [createTableFinding(table, 'added')] }
  })
  const droppedTableFindings = findRemovedTables(fileBaseline, measurements, file).map((measurement) =>
    createTableFinding(resolveTablePolicy(measurement, file, policy), 'dropped')
  )
  return mergeDriftResults([...tableResults, { findings: droppedTableFindings }])
}

/** Removes the measurements of `files`, which `evaluateFileDrift` compares. Returns undefined if only those exist. */
export function excludeDataFileMeasurements(
  dataset: ResolvedDataset,
  files: DataFile[]
): ResolvedDataset | undefined {
  const measurements = dataset.measurements.filter(({ source }) => !files.some(({ path }) => path === source))
  if (measurements.length === dataset.measurements.length) return dataset
  return measurements.length > 0 ? { ...dataset, measurements } : undefined
}

/** Returns a passing finding for each table that is failing in the history and is in no file or file baseline. */
export function createRemovedTableFindings(
  fileFindings: Finding[],
  { baseline, isPartialRun }: EvaluationContext
): Finding[] {
  const tableFindings = fileFindings.filter(({ code }) => code === 'table_change')
  const [template] = tableFindings
  if (!template || isPartialRun) return []
  const comparedKeys = new Set(tableFindings.map(({ dataset = '' }) => getDatasetKey(dataset)))
  return listFailingFindings(baseline, 'table_change').flatMap(({ dataset = '' }) =>
    comparedKeys.has(getDatasetKey(dataset))
      ? []
      : { ...template, dataset, outcome: 'passed', message: 'No change', observedChanges: undefined }
  )
}
