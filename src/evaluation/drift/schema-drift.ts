import { type Column, getDatasetKey } from '../../model/dataset.ts'
import {
  type CheckHistory,
  type Columns,
  type DatasetHistory,
  findBySource,
  type History
} from '../../model/history.ts'
import type { EvaluationContext } from '../context.ts'
import { createMissingMeasurementResult } from '../datasets/missing-data.ts'
import type { ResolvedDataset } from '../datasets/resolve-policies.ts'
import type { Finding } from '../finding.ts'
import { type DriftResult, listFailingFindings } from './drift-result.ts'
import { createColumnChange } from './observed-change.ts'

interface ColumnChange {
  column: string
  isBreaking: boolean
  /** Completes the sentence "The column ...". */
  description: string
}

/** By dataset key, the `schema_change` findings that are failing in the history. */
export type FailingSchemaFindings = Map<string, CheckHistory[]>

const normalizeType = (type: string): string => type.toLowerCase().replaceAll(' ', '')

const indexColumnsByKey = (columns: Columns): Map<string, [name: string, Column]> =>
  new Map(Object.entries(columns).map((entry) => [getDatasetKey(entry[0]), entry]))

/** `type` and `nullable` are compared only if both `oldColumns` and `newColumns` have them. */
export function* diffColumns(oldColumns: Columns, newColumns: Columns): Generator<ColumnChange> {
  const [oldByKey, newByKey] = [indexColumnsByKey(oldColumns), indexColumnsByKey(newColumns)]
  for (const [key, [column, oldColumn]] of oldByKey) {
    const newColumn = newByKey.get(key)?.[1]
    if (!newColumn) yield { column, isBreaking: true, description: 'was dropped' }
    else if (
      oldColumn.type &&
      newColumn.type &&
      normalizeType(oldColumn.type) !== normalizeType(newColumn.type)
    )
      yield {
        column,
        isBreaking: true,
        description: `was retyped from ${oldColumn.type} to ${newColumn.type}`
      }
    else if (oldColumn.nullable === false && newColumn.nullable === true)
      yield { column, isBreaking: true, description: 'was made nullable' }
    else if (oldColumn.nullable === true && newColumn.nullable === false)
      yield { column, isBreaking: false, description: 'was made not null' }
  }
  for (const [key, [column]] of newByKey)
    if (!oldByKey.has(key)) yield { column, isBreaking: false, description: 'was added' }
}

/** Returns the columns of `sourceKey`, or of another source of its engine, or only the names from another engine. */
export function findBaselineColumns(
  columnsBySource: DatasetHistory['columns'],
  sourceKey: string
): Columns | undefined {
  const latestColumns = Object.values(columnsBySource).at(-1)
  return (
    findBySource(columnsBySource, sourceKey) ??
    (latestColumns && Object.fromEntries(Object.keys(latestColumns).map((name) => [name, {}])))
  )
}

export const collectFailingSchemaFindings = (history: History | undefined): FailingSchemaFindings =>
  Map.groupBy(listFailingFindings(history, 'schema_change'), ({ dataset = '' }) => getDatasetKey(dataset))

/** Returns one finding for each changed column, and a passing one for each column whose change was reverted. */
export function evaluateSchemaDrift(
  dataset: ResolvedDataset,
  baselineColumns: DatasetHistory['columns'] = {},
  failingFindings: FailingSchemaFindings,
  { engineTraits }: EvaluationContext
): DriftResult {
  const mode = dataset.policy.schema
  if (!mode) return {}
  const finding = {
    code: 'schema_change',
    kind: 'drift',
    dataset: dataset.name,
    location: dataset.getLocation('schema')
  } as const
  const measurements = dataset.measurements.filter(({ columns }) => columns)
  if (measurements.length === 0)
    return {
      findings: [
        { ...finding, kind: 'schema', ...createMissingMeasurementResult(dataset, 'columns', engineTraits) }
      ]
    }
  const changesPerSource = measurements.flatMap(({ sourceKey, columns = {} }) => {
    const oldColumns = findBaselineColumns(baselineColumns, sourceKey)
    return oldColumns ? [[...diffColumns(oldColumns, columns)]] : []
  })
  if (changesPerSource.length === 0) return { isBaselineMissing: true }

  // Breaking changes sort last, so they replace compatible changes of the same column.
  const sortedChanges = changesPerSource.flat().sort((a, b) => Number(a.isBreaking) - Number(b.isBreaking))
  const changesByColumn = new Map(sortedChanges.map((change) => [getDatasetKey(change.column), change]))
  const findings = Array.from(changesByColumn.values(), ({ column, isBreaking, description }): Finding => {
    const isBlocking = isBreaking || mode === 'exact'
    return {
      ...finding,
      column,
      outcome: 'failed',
      severity: isBlocking ? 'error' : 'warn',
      message: `The column ${description}`,
      observedChanges: [createColumnChange(dataset.name, column)]
    }
  })
  const passedFinding: Finding = { ...finding, outcome: 'passed', message: 'No change' }
  for (const { column } of failingFindings.get(getDatasetKey(dataset.name)) ?? [])
    if (column && !changesByColumn.has(getDatasetKey(column))) findings.push({ ...passedFinding, column })
  if (changesByColumn.size === 0) findings.push(passedFinding)
  return { findings }
}
