import { setImmediate } from 'node:timers/promises'
import type { SchemaTree } from 'hyparquet'
import { getFlatTableName, type OpenOptions, type Snapshot } from '../../../model/data-format.ts'
import type { ScanHandlers, Table, TableSet } from '../../../model/data-table.ts'
import { parseIsoTime, parsePlainNumber } from '../../cells.ts'
import { type EncodedColumn, LazyRowBatch } from '../../encoded-batch.ts'
import { DataFileError } from '../../errors.ts'
import { createSqlConnector } from '../flat-database.ts'
import { hasParquetSignature } from '../signatures.ts'
import { type CellSegment, readFlatColumn, readNestedColumn } from './cells.ts'
import { type Leaf, openParquetFile, type ParquetFile, toParquetError } from './file.ts'
import { readPages } from './pages.ts'
import { getAnnotation, getValueType, type ValueType } from './value-types.ts'

const BATCH_ROWS = 16_000

const isNested = ({ children, element }: SchemaTree): boolean =>
  children.length > 0 || element.repetition_type === 'REPEATED'

function describeField(field: SchemaTree): Pick<ValueType, 'name' | 'columnType'> {
  if (!isNested(field)) return getValueType(field.element)
  const defaultName = field.element.repetition_type === 'REPEATED' ? 'list' : 'struct'
  return { name: getAnnotation(field.element).toLowerCase() || defaultName, columnType: 'text' }
}

/** Reads one column in steps that need not end at page boundaries. */
class ColumnCursor {
  readonly #part: string
  readonly #segments: AsyncGenerator<CellSegment, void>
  #segment?: CellSegment | void

  constructor(file: ParquetFile, column: string) {
    const leaves = file.leaves.filter(({ node }) => node.path[0] === column)
    const [firstLeaf] = leaves as [Leaf]
    const field = firstLeaf.schemaPath[1] as SchemaTree
    this.#part = `column ${column}`
    this.#segments = isNested(field) ? readNestedColumn(file, field, leaves) : readFlatColumn(file, firstLeaf)
  }

  /** Returns how many cells `readCells` can return, which is 0 only at the end of the column. */
  async loadCells(): Promise<number> {
    try {
      while (!this.#segment?.remainingCount)
        if (!(this.#segment = (await this.#segments.next()).value)) return 0
      return this.#segment.remainingCount
    } catch (error) {
      throw toParquetError(error, this.#part)
    }
  }

  readCells(count: number): EncodedColumn {
    try {
      return this.#segment?.readCells(count) ?? []
    } catch (error) {
      throw toParquetError(error, this.#part)
    }
  }
}

/** Decompresses every page of `leaf`, so that a file is not published with a corrupt column that no test reads. */
async function verifyLeaf(file: ParquetFile, leaf: Leaf): Promise<void> {
  try {
    const pages = readPages(file, leaf.chunks)
    while (!(await pages.next()).done) await setImmediate()
  } catch (error) {
    throw toParquetError(error, `column ${leaf.node.path[0]}`)
  }
}

function createRowIds(firstRowId: number, count: number): Float64Array {
  const rowIds = new Float64Array(count)
  for (let index = 0; index < count; index++) rowIds[index] = firstRowId + index
  return rowIds
}

function createParquetTable(file: ParquetFile, name: string, { onProgress }: OpenOptions): Table {
  const rowCount = file.metadata.row_groups.reduce((sum, { num_rows }) => sum + Number(num_rows), 0)
  const fieldTypes = file.fields.map((field) => [field.element.name, describeField(field)] as const)
  const unverifiedLeaves = new Set(file.leaves)

  async function scanBatches(columns: string[], onBatch: Required<ScanHandlers>['onBatch']): Promise<void> {
    const cursors = columns.map((column) => new ColumnCursor(file, column))
    for (let scannedCount = 0; ; await setImmediate()) {
      const cellCounts = await Promise.all(cursors.map((cursor) => cursor.loadCells()))
      const batchSize = Math.min(BATCH_ROWS, rowCount - scannedCount, ...cellCounts)
      if (batchSize === 0) {
        if (scannedCount === rowCount && !cellCounts.some(Boolean)) return
        throw toParquetError(new RangeError('A column differs in length from its row groups'), 'file')
      }
      const rowIds = createRowIds(scannedCount + 1, batchSize)
      scannedCount += batchSize
      onBatch(new LazyRowBatch({ rowIds, columns: cursors.map((cursor) => cursor.readCells(batchSize)) }))
      onProgress('rows', scannedCount / rowCount)
    }
  }

  return {
    name,
    columns: Object.fromEntries(fieldTypes.map(([column, type]) => [column, { type: type.name }])),
    rowIdLabel: 'row',
    hasRowIds: true,
    hasGeometry: false,
    getNumberParser: () => parsePlainNumber,
    getTimeParser: () => Promise.resolve(parseIsoTime),
    async scanRows(columns, { onBatch }) {
      if (onBatch) await scanBatches(columns, onBatch)
      for (const leaf of unverifiedLeaves) {
        if (!onBatch || !columns.includes(leaf.node.path[0] ?? '')) await verifyLeaf(file, leaf)
        unverifiedLeaves.delete(leaf)
      }
      const columnTypes = Object.fromEntries(
        fieldTypes.flatMap(([column, { columnType }]) => (columnType ? [[column, columnType]] : []))
      )
      return { rowCount, structureResults: [], columnTypes }
    }
  }
}

/** Opens the file as one table, whose row ids are 1-based positions. */
export function openParquetTables({ path, header, policy }: Snapshot, options: OpenOptions): TableSet {
  if (!hasParquetSignature(header))
    throw new DataFileError(
      'The file does not start with the signature of Parquet. Check the step that writes it, or correct its extension'
    )
  using resources = new DisposableStack()
  const file = resources.use(openParquetFile(path))
  const table = createParquetTable(file, getFlatTableName(policy), options)
  if (Object.keys(table.columns).length < file.fields.length)
    throw new DataFileError('Two columns of the Parquet file have the same name. Rename one of them')
  const ownedResources = resources.move()
  return {
    structureResults: [{ name: 'integrity', table: table.name }],
    tables: [table],
    openSqlConnection: createSqlConnector(table, policy, options.createTempPath),
    [Symbol.dispose]: () => ownedResources.dispose()
  }
}
