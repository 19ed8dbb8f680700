import { type DataFormat, findContainerByExtension } from '../../../model/data-format.ts'

const JSON_PREFIX = /^\s*\[?\s*\{\s*"/

/** Also handles JSON Lines. The content tells the two apart, because Spark and BigQuery name JSON Lines `.json`. */
export const jsonFormat: DataFormat = {
  id: 'json',
  detectFormat(path, header) {
    const container = findContainerByExtension(path)
    return container ? container === 'json' : JSON_PREFIX.test(header.toString())
  },
  openTables: async (snapshot, options) => (await import('./table-set.ts')).openJsonTables(snapshot, options),
  async partitionRows(snapshot, rejectedRowsByTable, paths) {
    const { partitionJson } = await import('./partition.ts')
    for (const rejectedRows of rejectedRowsByTable.values())
      await partitionJson(snapshot, rejectedRows, paths)
  }
}
