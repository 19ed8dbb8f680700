import type { OpenOptions } from '../../../model/data-format.ts'
import type { Cell, RowBatch, StructureCheckResult, Table } from '../../../model/data-table.ts'
import type { Column } from '../../../model/dataset.ts'
import { parseIsoTime, parsePlainNumber } from '../../cells.ts'
import type { RowIdFormat } from '../../structure.ts'
import { createEmptyBatch, iterateAsync } from '../batches.ts'
import { checkGeometries, type Layer } from '../geopackage/layer.ts'
import { type Database, quoteIdentifier, selectValue } from './driver.ts'
import { getRowIdExpression, type TableSchema } from './schema.ts'

const BATCH_ROWS = 4096

/** Converts a blob, or an integer that is not a safe JavaScript integer, to text. */
function toCellExpression(column: string): string {
  const name = quoteIdentifier(column)
  const isSafeInteger = `${name} BETWEEN ${Number.MIN_SAFE_INTEGER} AND ${Number.MAX_SAFE_INTEGER}`
  return `CASE typeof(${name}) WHEN 'blob' THEN quote(${name}) WHEN 'integer' THEN iif(${isSafeInteger}, ${name}, '' || ${name}) ELSE ${name} END`
}

/** `values` is the row's cells followed by its id. */
function appendRow({ rowIds, columns }: RowBatch, values: Cell[]): void {
  for (let index = 0; index < columns.length; index++) columns[index]?.push(values[index] ?? null)
  rowIds.push(values[columns.length] as number)
}

function* readBatches(database: Database, schema: TableSchema, columns: string[]): Generator<RowBatch> {
  const { rowidAlias } = schema
  const tableName = quoteIdentifier(schema.name)
  const selectList = [...columns.map(toCellExpression), getRowIdExpression(schema)].join(', ')
  let batch = createEmptyBatch(columns.length)
  if (!rowidAlias) {
    const statement = database.prepare(`SELECT ${selectList} FROM ${tableName}`)
    statement.setReturnArrays(true)
    for (const values of statement.iterate() as Iterable<Cell[]>) {
      appendRow(batch, values)
      if (batch.rowIds.length < BATCH_ROWS) continue
      yield batch
      batch = createEmptyBatch(columns.length)
    }
    yield batch
    return
  }
  // A user-defined function receives rows several times faster than iterate(). The memory of its calls is freed
  // only when the statement returns, so the statement runs once per batch.
  database.function('append_row', { varargs: true, directOnly: true }, (...values) => {
    appendRow(batch, values as Cell[])
    return null
  })
  const statement = database.prepare(
    `SELECT count(appended) FROM (SELECT append_row(${selectList}) AS appended FROM ${tableName} WHERE ${rowidAlias} > ? ORDER BY ${rowidAlias} LIMIT ${BATCH_ROWS})`
  )
  for (let previousRowId = -Infinity; ; batch = createEmptyBatch(columns.length)) {
    statement.get(previousRowId)
    yield batch
    const lastRowId = batch.rowIds[BATCH_ROWS - 1]
    // The rowids of a corrupt table may not increase.
    if (lastRowId === undefined || lastRowId <= previousRowId) return
    previousRowId = lastRowId
  }
}

function describeColumns(
  { columns, keyColumn }: TableSchema,
  layer: Layer | undefined
): Record<string, Column> {
  return Object.fromEntries(
    columns.map(({ name, type, notnull }) => {
      // The SRS is part of the type, so that a change of coordinate system is schema drift.
      const fullType =
        name.toLowerCase() === layer?.column.toLowerCase() ? `${layer.type} in SRS ${layer.srsId}` : type
      return [name, { type: fullType || undefined, nullable: !notnull && name !== keyColumn }]
    })
  )
}

/** An INTEGER PRIMARY KEY is the rowid. It is a cell value, so messages give the row's position in key order. */
function getRowIdFormat(
  database: Database,
  { name, rowidAlias, keyColumn }: TableSchema,
  showValues = false
): RowIdFormat {
  if (!rowidAlias) return { rowIdLabel: 'row' }
  if (!keyColumn || showValues) return { rowIdLabel: keyColumn ?? 'rowid' }
  const query = `SELECT count(*) FROM ${quoteIdentifier(name)} WHERE ${rowidAlias} <= ?`
  return { rowIdLabel: 'row', getRowPosition: (rowId) => selectValue(database, query, rowId) as number }
}

export function createDatabaseTable(
  database: Database,
  schema: TableSchema,
  layer: Layer | undefined,
  { onProgress, showValues }: OpenOptions
): Table {
  const { name, rowidAlias, keyColumn } = schema
  const rowIdFormat = getRowIdFormat(database, schema, showValues)
  let rowCount: number | undefined
  let structureResults: StructureCheckResult[] | undefined
  const reportProgress = (step: string, scannedCount: number): void =>
    onProgress(`${step} of ${name}`, scannedCount / (rowCount || 1))
  return {
    name,
    columns: describeColumns(schema, layer),
    ...rowIdFormat,
    keyColumn,
    hasRowIds: rowidAlias !== undefined,
    hasGeometry: layer !== undefined,
    getNumberParser: () => parsePlainNumber,
    getTimeParser: () => Promise.resolve(parseIsoTime),
    async scanRows(columns, { onBatch, onBounds }) {
      rowCount ??= selectValue(database, `SELECT count(*) FROM ${quoteIdentifier(name)}`) as number
      const onScanned = (geometryCount: number): void => reportProgress('geometries', geometryCount)
      // A `relationships` test of another table can scan this one first, and must not consume its bounds.
      if (layer && onBounds)
        structureResults ??= await checkGeometries(database, schema, layer, {
          rowIdFormat,
          onScanned,
          onBounds
        })
      if (onBatch) {
        let scannedCount = 0
        for await (const batch of iterateAsync(readBatches(database, schema, columns))) {
          onBatch(batch)
          reportProgress('rows', (scannedCount += batch.rowIds.length))
        }
      }
      return { rowCount, structureResults: structureResults ?? [] }
    }
  }
}
