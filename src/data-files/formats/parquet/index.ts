import { type DataFormat, findFormatByExtension } from '../../../model/data-format.ts'
import { hasParquetSignature } from '../signatures.ts'

/** The reader and the writer are separate chunks, which only a run that uses them loads. */
export const parquetFormat: DataFormat = {
  id: 'parquet',
  detectFormat(path, header) {
    const formatId = findFormatByExtension(path)
    return formatId ? formatId === 'parquet' : hasParquetSignature(header)
  },
  async openTables(snapshot, options) {
    const { openParquetTables } = await import('./table-set.ts')
    return openParquetTables(snapshot, options)
  },
  async partitionRows(snapshot, rejectedRowsByTable, paths) {
    const { partitionParquet } = await import('./partition.ts')
    for (const rejectedRows of rejectedRowsByTable.values())
      await partitionParquet(snapshot, rejectedRows, paths)
  }
}
