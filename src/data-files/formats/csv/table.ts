import { statSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { getFlatTableName, type ProgressHandler, type Snapshot } from '../../../model/data-format.ts'
import type { CellParser, ScanHandlers, ScanResult, Table } from '../../../model/data-table.ts'
import { canRejectMalformedRows } from '../../../model/files.ts'
import { parseIsoTime, parsePlainNumber } from '../../cells.ts'
import { ColumnTypeCounter } from '../../column-types.ts'
import { DataFileError } from '../../errors.ts'
import { CellReader } from './cell-reader.ts'
import type { DetectedDialect } from './dialect.ts'
import { buildColumnNames } from './header.ts'
import { type PackedBatch, unpackBatch } from './packed-batch.ts'
import { CsvProfile, type ParserKind } from './profile.ts'
import { ROW_ID_LABEL, RowSelector } from './rows.ts'
import { scanCsv } from './scan.ts'

/** For a smaller file, starting a worker takes longer than it saves. */
export const WORKER_THRESHOLD_BYTES = 8 * 2 ** 20

const selectScanner = async (path: string): Promise<typeof scanCsv> =>
  statSync(path).size > WORKER_THRESHOLD_BYTES && availableParallelism() > 1
    ? (await import('./worker/index.ts')).scanCsvInWorker
    : scanCsv

const createAmbiguityError = (column: string, kind: ParserKind): DataFileError =>
  new DataFileError(
    kind === 'time'
      ? `The dates in ${column} could be day first or month first. Set "csv.date_format", such as DD/MM/YYYY`
      : `The numbers in ${column} could have a decimal point or a decimal comma. Set "csv.decimal" to "." or ","`
  )

/**
 * The first scan profiles every column. Until it ends, parsers are chosen from the first rows, and its result says
 * whether the whole file contradicts them.
 */
export function createCsvTable(
  { path, policy }: Snapshot,
  { dialect, sampleChunk }: DetectedDialect,
  onProgress: ProgressHandler
): Table {
  const { delimiter, headerLine } = dialect
  const options = policy.csv ?? {}
  const name = getFlatTableName(policy)
  const columnNames = buildColumnNames(dialect.header)
  const createProfile = (classCounts: Float64Array[]): CsvProfile => {
    const counters = columnNames.map(
      (column, index) => [column, new ColumnTypeCounter(classCounts[index])] as const
    )
    return new CsvProfile(new Map(counters), delimiter, options)
  }
  const sampleCounters = columnNames.map(() => new ColumnTypeCounter())
  const sampleRows = new RowSelector(dialect, false).selectRows(sampleChunk)
  new CellReader(options).readCells(sampleChunk, sampleRows, [], sampleCounters)
  const sampleProfile = createProfile(sampleCounters.map(({ counts }) => counts))
  let fileProfile: CsvProfile | undefined
  const provisionalParsers: { column: string; kind: ParserKind; parser: CellParser }[] = []

  function getParser(column: string, kind: ParserKind): CellParser {
    const detectedParser = (fileProfile ?? sampleProfile).findParser(column, kind)
    if (fileProfile && !detectedParser) throw createAmbiguityError(column, kind)
    const parser = detectedParser ?? (kind === 'time' ? parseIsoTime : parsePlainNumber)
    if (!fileProfile) provisionalParsers.push({ column, kind, parser })
    return parser
  }

  async function scanRows(columns: string[], { onBatch }: ScanHandlers): Promise<ScanResult> {
    const columnIndexes = onBatch ? columns.map((column) => columnNames.indexOf(column)) : []
    const request = {
      path,
      dialect,
      options,
      columnIndexes,
      canRejectMalformedRows: canRejectMalformedRows(policy),
      needsClassCounts: fileProfile === undefined
    }
    const scanFile = await selectScanner(path)
    const { result, classCounts } = await scanFile(request, (batch: PackedBatch) => {
      onBatch?.(unpackBatch(batch, columnIndexes.length))
      onProgress('rows', batch.fraction)
    })
    const profile = (fileProfile ??= createProfile(classCounts))
    return {
      ...result,
      structureResults: result.structureResults.map((check) => ({ ...check, table: name })),
      columnTypes: profile.getColumnTypes(),
      layout: { delimiter, decimal: profile.getDecimalMark(), headerLine },
      hasStaleParsers: provisionalParsers
        .splice(0)
        .some(({ column, kind, parser }) => profile.findParser(column, kind) !== parser)
    }
  }

  return {
    name,
    columns: Object.fromEntries(columnNames.map((column) => [column, {}])),
    rowIdLabel: ROW_ID_LABEL,
    hasRowIds: true,
    hasGeometry: false,
    dateFormatKey: options.date_format ? undefined : 'csv.date_format',
    getNumberParser: (column) => getParser(column, 'number'),
    getTimeParser: (column) => Promise.try(getParser, column, 'time'),
    scanRows
  }
}
