import type { ResultReader } from '../../model/reader.ts'
import { detectScriptException } from '../shared/script-exception.ts'
import { detectShape } from './detect.ts'

export const panderaReader: ResultReader = {
  id: 'pandera',
  displayName: 'pandera',
  traits: { listsOnlyFailures: true, measurementHints: { rows: '"total" in the pass record of pandera' } },
  resultKeys: ['schema_context', 'DATAFRAME_CHECK'],
  detectEarlyStop: detectScriptException,
  detectFormat: (file) => detectShape(file) !== undefined,
  parseResults: async (file, context) => (await import('./parse.ts')).parseResults(file, context)
}
