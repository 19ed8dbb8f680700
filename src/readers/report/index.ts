import type { ResultReader } from '../../model/reader.ts'
import { toObject } from '../../util/json.ts'

export const reportReader: ResultReader = {
  id: 'report',
  displayName: 'dq-gate JSON reports',
  detectFormat(file) {
    if (file.format !== 'json') return false
    const { schema_version, verdict, blockers } = toObject(file.document)
    return schema_version !== undefined && (verdict !== undefined || blockers !== undefined)
  },
  parseResults: async (file) =>
    file.format === 'json' ? (await import('./parse.ts')).parseReport(file.document) : undefined
}
