import type { ResultReader } from '../../model/reader.ts'
import { iterateLines } from '../../util/lines.ts'
import { detectScriptException } from '../shared/script-exception.ts'
import { extractRecords, hasRecordLines } from './detect.ts'

export const customReader: ResultReader = {
  id: 'custom',
  displayName: 'custom JSON or JSON Lines',
  traits: {
    measurementHints: {
      rows: '"rows" in a custom file',
      columns: '"columns" in a custom file',
      newest: '"newest" in a custom file'
    }
  },
  supportsMixedLogs: true,
  resultKeys: ['check_id'],
  detectEarlyStop: detectScriptException,
  detectFormat: (file) =>
    file.format === 'json' ? extractRecords(file.document) !== undefined : hasRecordLines(file.text),
  async parseResults(file) {
    const { parseDocument, parseJsonLines } = await import('./parse.ts')
    return {
      is: 'result',
      runs: [file.format === 'json' ? parseDocument(file.document) : parseJsonLines(iterateLines(file.text))]
    }
  },
  parseLines: async (lines) => ({ is: 'result', runs: [(await import('./parse.ts')).parseJsonLines(lines)] })
}
