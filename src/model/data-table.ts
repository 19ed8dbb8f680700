import type { DatabaseSync } from 'node:sqlite'
import type { Column } from './dataset.ts'
import type { FileTest } from './files.ts'

// The format-independent view of a data file. Validators depend on these types only.

/**
 * A value that a double cannot hold is text: a 64-bit integer, a decimal, or an ISO 8601 timestamp with up to nine
 * fraction digits. Validators compare it exactly.
 */
export type Cell = string | number | null

/** Returns NaN if `cell` is not a valid value of the parser's type. */
export type CellParser = (cell: string | number) => number

/** Consecutive rows in columnar layout: `columns[columnIndex][rowIndex]` is a cell of row `rowIds[rowIndex]`. */
export interface RowBatch {
  rowIds: number[]
  columns: Cell[][]
}

/** The bounding box of a geometry. An empty geometry has `minX > maxX`. */
export interface Bounds {
  minX: number
  minY: number
  maxX: number
  maxY: number
}

export interface ScanHandlers {
  /** If omitted, the scan need not read any cell. */
  onBatch?: (batch: RowBatch) => void
  /** Called for each non-empty geometry, in the first scan that sets it. `bounds` is reused between calls. */
  onBounds?: (rowId: number, bounds: Bounds) => void
}

/** Part of the `check_id`, and therefore stored data. */
export type StructureCheckCode =
  | 'delivery'
  | 'integrity'
  | 'foreign keys'
  | 'registries'
  | 'conformance'
  | 'geometry encoding'
  | 'geometry srs'
  | 'geometry type'
  | 'empty flag'
  | 'header'
  | 'row length'
  | 'row syntax'
  | 'quotes'

export interface StructureCheckResult {
  name: StructureCheckCode
  table?: string
  /** The cause and the fix. Undefined if the check passed. */
  errorMessage?: string
  failureCount?: number
  /** A failure has severity `warn`, and the tests still run. */
  isAdvisory?: boolean
}

/** What at least 90% of the non-null cells of a column parse as. */
export type ColumnType = 'number' | 'date' | 'boolean' | 'text'

export type DecimalMark = '.' | ','

/** How a delimited text file is written. */
interface TextLayout {
  delimiter: string
  /** Undefined if it is not declared and the cells do not determine it. */
  decimal?: DecimalMark
  /** 0 if the file has no header. */
  headerLine: number
}

/** The physical lines of a text file. `total` is the sum of the others. */
export interface LineCounts {
  total: number
  /** The header and the lines above it. */
  header: number
  /** The lines of the rows in `rowCount`. A row with a quoted line end has several. */
  rows: number
  /** Lines with nothing but whitespace. */
  blank: number
  /** The lines of the rows in `emptyRowCount`. */
  empty: number
}

/** Rows that cannot be split into the table's columns. They count in `rowCount`, and are in no batch. */
export interface MalformedRows {
  /** The structure check that the rejection replaces. The default is `row length`. */
  name?: 'row syntax'
  rowIds: number[]
  message: string
}

export interface ScanResult {
  rowCount: number
  structureResults: StructureCheckResult[]
  /** Lines that contain only delimiters. They are neither counted in `rowCount` nor published. */
  emptyRowCount?: number
  /** For a flat file. A type in `Table.columns` takes precedence in reports. A column of nulls has no key. */
  columnTypes?: Record<string, ColumnType>
  layout?: TextLayout
  lineCounts?: LineCounts
  /** Replaces the `row length` structure failure if `canRejectMalformedRows`. */
  malformedRows?: MalformedRows
  /** The scan contradicted a parser that the table returned before it. Create the validators and scan again. */
  hasStaleParsers?: boolean
}

export interface Table {
  name: string
  columns: Record<string, Column>
  /** The term for a row id in messages, such as `line` or `row`. */
  rowIdLabel: string
  /** Converts a row id for a message. Defined if the row ids are key values, which must not be shown. */
  getRowPosition?: (rowId: number) => number
  /** The column whose values are the row ids, if any. */
  keyColumn?: string
  /** Whether row ids equal the `rowid` values that an `sql` test can select. */
  hasRowIds: boolean
  hasGeometry: boolean
  /** The keys of `columns` may be cell values, and must not appear in any output. */
  mayLackHeader?: boolean
  /** The file has no rows, and only its rows name columns. `columns` then has the names that the tests use. */
  hasUnknownColumns?: boolean
  /** The policy key that declares another date format, if the file's format has one. */
  dateFormatKey?: string
  getNumberParser(column: string): CellParser
  /** Parses to epoch milliseconds. Rejects if the date format of `column` is ambiguous. */
  getTimeParser(column: string): Promise<CellParser>
  /** Counts the rows and checks their structure. Each batch has the requested `columns`, in that order. */
  scanRows(columns: string[], handlers: ScanHandlers): Promise<ScanResult>
}

/** An open data file. */
export interface TableSet extends Disposable {
  /** The file-level checks. If one of them blocks, `tables` is empty. */
  structureResults: StructureCheckResult[]
  tables: Table[]
  /** Waits for a concurrent integrity check. Returns its result if it failed, which invalidates all scans. */
  detectCorruption?(): Promise<StructureCheckResult | undefined>
  /** Opens a read-only connection for an `sql` test. The caller closes it. `checkTimeout` throws to stop a long load. */
  openSqlConnection(test: FileTest, checkTimeout: () => void): Promise<DatabaseSync>
}
