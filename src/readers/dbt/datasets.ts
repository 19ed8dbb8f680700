import type { Column, Dataset } from '../../model/dataset.ts'
import { toCount, toObject, toText, type JsonObject } from '../../util/json.ts'
import { DAY } from '../../util/time.ts'
import { getGenerationTime, isDbt2Artifact } from './metadata.ts'
import { type DbtManifest, getResourceType } from './manifest.ts'
import { getRowStatus } from './rows.ts'

/** The row count statistic of Snowflake, BigQuery and Redshift, respectively. Redshift's includes deleted rows. */
const ROW_COUNT_STATS = ['row_count', 'num_rows', 'rows']

function getCatalogRowCount(entry: JsonObject, isRebuilt: boolean): number | undefined {
  // BigQuery reports 0 rows for every view.
  if (/view|external/i.test(toText(toObject(entry.metadata).type) ?? '')) return undefined
  const stats = ROW_COUNT_STATS.filter((name) => name !== 'rows' || isRebuilt).map((name) =>
    toObject(toObject(entry.stats)[name])
  )
  const value = stats.find((stat) => stat.value !== undefined && stat.include !== false)?.value
  return toCount(toText(value) ? Number(value) : value)
}

function getCatalogColumns(entry: JsonObject): Record<string, Column> {
  const columns = Object.entries(toObject(entry.columns))
  return Object.fromEntries(columns.map(([name, column]) => [name, { type: toText(toObject(column).type) }]))
}

/** Whether each build replaces all rows of the node's relation. */
const isWrittenWhole = (id: string, manifest: DbtManifest): boolean =>
  getResourceType(id) === 'seed' || toObject(manifest.getNode(id).config).materialized === 'table'

/** The adapters that give a table's size as `rows_affected` with no `code`. */
const ADAPTERS_WITHOUT_CODE = new Set(['duckdb', 'redshift'])

function getTableRowCount(response: JsonObject, adapter: string): number | undefined {
  const [code, affectedCount] = [toText(response.code), toCount(response.rows_affected)]
  if (code === undefined) return ADAPTERS_WITHOUT_CODE.has(adapter) ? affectedCount : undefined
  if (/^(SELECT|INSERT|CREATE[ _]TABLE)/.test(code)) return affectedCount
  // Snowflake's `rows_affected` is 1, the status row, for an empty table.
  return (
    toCount(response.rows_inserted) ??
    (adapter === 'snowflake' && (affectedCount ?? 0) > 1 ? affectedCount : undefined)
  )
}

/** The adapter's count equals the row count only if the statement wrote the whole table. */
function getWrittenRowCount(
  id: string,
  row: JsonObject,
  manifest: DbtManifest,
  isDbt2: boolean
): number | undefined {
  const response = toObject(row.adapter_response)
  if (getResourceType(id) === 'seed') return toCount(response.rows_affected)
  const rowCount = isWrittenWhole(id, manifest) ? getTableRowCount(response, manifest.adapterType) : undefined
  // dbt 2 can report 0 for every table.
  return isDbt2 && rowCount === 0 ? undefined : rowCount
}

/** Returns the row counts and columns from the catalog and the adapter responses, by node id. */
export function collectDatasets(
  document: JsonObject,
  rows: JsonObject[],
  catalog: JsonObject,
  manifest: DbtManifest
): Map<string, Dataset> {
  const datasets = new Map<string, Dataset>()
  const catalogOffsetMs = (getGenerationTime(catalog) ?? 0) - (getGenerationTime(document) ?? 0)
  const isDbt2 = isDbt2Artifact(document)
  const entries = catalogOffsetMs < -DAY ? {} : { ...toObject(catalog.sources), ...toObject(catalog.nodes) }
  for (const [id, value] of Object.entries(entries)) {
    const entry = toObject(value)
    const rowCount =
      catalogOffsetMs <= DAY ? getCatalogRowCount(entry, isWrittenWhole(id, manifest)) : undefined
    datasets.set(id, { name: manifest.getDatasetName(id), rows: rowCount, columns: getCatalogColumns(entry) })
  }
  for (const row of rows) {
    const id = toText(row.unique_id)
    if (!id || getRowStatus(row) !== 'success') continue
    // A catalog from before the build describes the table that the build replaced.
    if (catalogOffsetMs < 0) datasets.delete(id)
    const writtenRowCount = getWrittenRowCount(id, row, manifest, isDbt2)
    if (writtenRowCount !== undefined)
      datasets.set(id, { name: manifest.getDatasetName(id), ...datasets.get(id), rows: writtenRowCount })
  }
  return datasets
}

/** Adds the hook's `measurements` to `datasets`. A catalog's columns are kept, because its type names differ. */
export function addMeasurements(
  datasets: Map<string, Dataset>,
  measurements: Map<string, Pick<Dataset, 'rows' | 'columns'>>,
  manifest: DbtManifest
): void {
  for (const [id, { rows, columns }] of measurements)
    datasets.set(id, {
      name: manifest.getDatasetName(id),
      rows,
      columns: datasets.get(id)?.columns ?? columns
    })
}
