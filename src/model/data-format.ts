import type { TableSet } from './data-table.ts'
import type { FilePolicy } from './files.ts'

interface FormatProperties {
  /** The name in messages. */
  displayName: string
  extensionPattern: RegExp
  /** The file has exactly one table, which is named after the file. */
  isFlat: boolean
  /** The format that stores this one. Its `DataFormat` handles both. */
  container?: string
}

/**
 * What is needed of each format without opening a file: policy validation, the report and manifest schemas and
 * evaluation read it. The keys are stored in reports and manifests. The implementations are registered in
 * data-files/formats/registry.ts.
 */
const FORMAT_PROPERTIES = {
  geopackage: { displayName: 'GeoPackage', extensionPattern: /\.gpkg$/i, isFlat: false, container: 'sqlite' },
  sqlite: { displayName: 'SQLite', extensionPattern: /\.(sqlite3?|db)$/i, isFlat: false },
  csv: { displayName: 'CSV', extensionPattern: /\.[ct]sv(\.gz)?$/i, isFlat: true },
  parquet: { displayName: 'Parquet', extensionPattern: /\.(parquet|parq|pq)$/i, isFlat: true },
  json: { displayName: 'JSON', extensionPattern: /\.json(\.gz)?$/i, isFlat: true },
  jsonl: {
    displayName: 'JSON Lines',
    extensionPattern: /\.(jsonl|ndjson)(\.gz)?$/i,
    isFlat: true,
    container: 'json'
  }
} satisfies Record<string, FormatProperties>

export type DataFormatId = keyof typeof FORMAT_PROPERTIES

export const DATA_FORMAT_IDS = Object.keys(FORMAT_PROPERTIES) as DataFormatId[]

const getProperties = (formatId: DataFormatId): FormatProperties => FORMAT_PROPERTIES[formatId]

export const isFlatFormat = (formatId: DataFormatId | undefined): boolean =>
  formatId !== undefined && getProperties(formatId).isFlat

/** Returns the name of the only table of a flat file: `name`, or the file name without its extension and `.gz`. */
export const getFlatTableName = ({ name, path }: FilePolicy): string =>
  name ?? path.replace(/^.*[\\/]/, '').replace(/(?<=.)(?:\.[^.]*)?\.gz$|(?<=.)\.[^.]*$/i, '')

export const listFormatNames = (): string[] =>
  DATA_FORMAT_IDS.map((formatId) => getProperties(formatId).displayName)

export const findFormatByExtension = (path: string): DataFormatId | undefined =>
  DATA_FORMAT_IDS.find((formatId) => getProperties(formatId).extensionPattern.test(path))

/** Returns the `DataFormat.id` that the extension of `path` implies, or undefined for an unknown extension. */
export function findContainerByExtension(path: string): string | undefined {
  const formatId = findFormatByExtension(path)
  return formatId && (getProperties(formatId).container ?? formatId)
}

/** The bytes that are validated: the data file itself, or a private copy. */
export interface Snapshot {
  path: string
  /** The first bytes of the file. */
  header: Buffer
  format: DataFormat
  /** The `files` entry that names the file. */
  policy: FilePolicy
}

/** `fraction` is the progress of `step` from 0 to 1, if known. */
export type ProgressHandler = (step: string, fraction?: number) => void

export interface OpenOptions {
  /** Returns an unused path in a private directory that is removed at the end of the run. */
  createTempPath: () => string
  onProgress: ProgressHandler
  /** Messages may identify a row by its key value. */
  showValues?: boolean
}

/** The rejected rows of one table. */
export interface RejectedRows {
  /** By row id, the names of all tests that the row failed. */
  failedTests: Pick<Map<number, string>, 'get' | 'has' | 'size'> & Iterable<[number, string]>
  /** The column that is added to the quarantine for the values of `failedTests`. */
  failedTestsColumn: string
}

export interface PartitionPaths {
  keptPath: string
  /** Undefined if the rejected rows are dropped, or if there are none. */
  rejectedPath?: string
}

/** For a format whose committed content can be in files beside the data file, such as a write-ahead log. */
export interface JournalHandler {
  /** Appended to the path of the data file, these name its journal files. */
  suffixes: string[]
  /** Whether `snapshot` can be read only after `checkpointCopy`. */
  needsCheckpoint(snapshot: Snapshot): boolean
  /** Merges the journal files into the private copy at `path`. */
  checkpointCopy(path: string): void
  /** Removes the journal files of `path`, which is about to be replaced. */
  clearDestination(path: string): void
}

export interface DataFormat {
  id: DataFormatId
  detectFormat(path: string, header: Buffer): boolean
  /** `formatId` is set if the content is of a more specific format than `id`. */
  openTables(snapshot: Snapshot, options: OpenOptions): Promise<TableSet & { formatId?: DataFormatId }>
  /** Writes the kept and the rejected rows to `paths`. `rejectedRows` has an entry for each table name. */
  partitionRows(
    snapshot: Snapshot,
    rejectedRows: Map<string, RejectedRows>,
    paths: PartitionPaths
  ): Promise<void>
  journal?: JournalHandler
}
