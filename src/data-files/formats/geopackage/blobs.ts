import { iterateAsync } from '../batches.ts'
import { type Database, quoteIdentifier, selectValue } from '../sqlite/driver.ts'
import { getRowIdExpression, type TableSchema } from '../sqlite/schema.ts'
import { toDataView } from './geometry.ts'

/** The blob is the bytes of `view` from `startOffset` to `endOffset`. A value of another type has length 0. */
type BlobHandler = (rowId: number, view: DataView, startOffset: number, endOffset: number) => void

const BATCH_ROWS = 1024
/** A larger blob is selected separately, which limits the size of a batch. */
const MAX_BATCHED_BLOB_BYTES = 8192

function visitValue(rowId: number, value: unknown, onBlob: BlobHandler): void {
  const bytes = ArrayBuffer.isView(value) ? (value as Uint8Array) : new Uint8Array()
  if (value !== null) onBlob(rowId, toDataView(bytes), 0, bytes.length)
}

/** Selects one value at a time. Yields the running row count after each batch. */
function* visitSingleBlobs(
  database: Database,
  schema: TableSchema,
  column: string,
  onBlob: BlobHandler
): Generator<number> {
  const statement = database.prepare(
    `SELECT ${getRowIdExpression(schema)} AS id, ${quoteIdentifier(column)} AS value FROM ${quoteIdentifier(schema.name)}`
  )
  let rowCount = 0
  for (const { id, value } of statement.iterate()) {
    visitValue(id as number, value, onBlob)
    if (++rowCount % BATCH_ROWS === 0) yield rowCount
  }
}

/** Selects each batch as one buffer, since allocating a buffer per blob is slower than decoding the blob. */
function* visitConcatenatedBlobs(
  database: Database,
  { name, rowidAlias }: TableSchema,
  column: string,
  onBlob: BlobHandler
): Generator<number> {
  const [tableName, blob] = [quoteIdentifier(name), quoteIdentifier(column)]
  const valueStatement = database.prepare(`SELECT ${blob} AS value FROM ${tableName} WHERE ${rowidAlias} = ?`)
  const batchStatement = database.prepare(`
    SELECT json_group_array(id) AS ids, json_group_array(size) AS sizes, CAST(group_concat(small_blob, '') AS BLOB) AS bytes
    FROM (
      SELECT ${rowidAlias} AS id, iif(typeof(${blob}) = 'blob', length(${blob}), 0) AS size,
        iif(typeof(${blob}) = 'blob' AND length(${blob}) <= ${MAX_BATCHED_BLOB_BYTES}, ${blob}, NULL) AS small_blob
      FROM ${tableName} WHERE ${rowidAlias} > ? AND typeof(${blob}) <> 'null' ORDER BY ${rowidAlias} LIMIT ${BATCH_ROWS})`)
  let rowCount = 0
  for (let previousRowId = -Infinity; ;) {
    const batch = batchStatement.get(previousRowId) as {
      ids: string
      sizes: string
      bytes: Uint8Array | null
    }
    const [rowIds, sizes] = [JSON.parse(batch.ids) as number[], JSON.parse(batch.sizes) as number[]]
    const view = toDataView(batch.bytes ?? new Uint8Array())
    let offset = 0
    rowIds.forEach((rowId, index) => {
      const size = sizes[index] ?? 0
      if (size > MAX_BATCHED_BLOB_BYTES) visitValue(rowId, valueStatement.get(rowId)?.value, onBlob)
      else onBlob(rowId, view, offset, (offset += size))
    })
    const lastRowId = rowIds.at(-1) ?? previousRowId
    // This also ends the scan of a corrupt table whose rowids do not increase.
    if (lastRowId <= previousRowId) return
    previousRowId = lastRowId
    yield (rowCount += rowIds.length)
  }
}

/** Calls `onBlob` for each non-null value of `column`, and `onScanned` with the running row count after each batch. */
export async function scanBlobs(
  database: Database,
  schema: TableSchema,
  column: string,
  onBlob: BlobHandler,
  onScanned?: (rowCount: number) => void
): Promise<void> {
  // group_concat converts blobs to text, which preserves their bytes only in a UTF-8 database.
  const canConcatenate = schema.rowidAlias && selectValue(database, 'PRAGMA encoding') === 'UTF-8'
  const visitBlobs = canConcatenate ? visitConcatenatedBlobs : visitSingleBlobs
  for await (const rowCount of iterateAsync(visitBlobs(database, schema, column, onBlob)))
    onScanned?.(rowCount)
}
