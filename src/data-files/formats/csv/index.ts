import { type DataFormat, findFormatByExtension } from '../../../model/data-format.ts'

export const csvFormat: DataFormat = {
  id: 'csv',
  detectFormat: (path) => findFormatByExtension(path) === 'csv',
  openTables: async (snapshot, options) => (await import('./table-set.ts')).openCsvTables(snapshot, options),
  async partitionRows(snapshot, rejectedRowsByTable, paths) {
    const { partitionCsv } = await import('./partition.ts')
    for (const rejectedRows of rejectedRowsByTable.values()) await partitionCsv(snapshot, rejectedRows, paths)
  }
}
