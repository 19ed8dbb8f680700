import type { ResultFile, ResultReader } from '../../model/reader.ts'
import { detectScriptException } from '../shared/script-exception.ts'
import { toObject } from '../../util/json.ts'
import { hasRecord } from '../shared/json-lines.ts'

const isConstraintResult = (record: unknown): boolean => 'constraint_status' in toObject(record)

/** A metrics file is skipped, so a record with any other key, such as a status, must not match. */
const isMetric = (record: unknown): boolean =>
  'entity' in toObject(record) && Object.keys(toObject(record)).sort().join() === 'entity,instance,name,value'

const isMetricsFile = (file: ResultFile): boolean =>
  hasRecord(file, isMetric) && !hasRecord(file, (record) => !isMetric(record))

const SPARK_FIX = 'Set "results" to the directory that contains it.'

export const deequReader: ResultReader = {
  id: 'deequ',
  displayName: 'Deequ',
  resultKeys: ['constraint_status'],
  byproducts: [
    {
      pathPattern: /(^|\/)(_SUCCESS|_(started|committed)_\w+|\.[^/]+\.crc)$/,
      description: 'a marker or checksum file of Spark',
      fix: SPARK_FIX
    }
  ],
  detectEarlyStop: detectScriptException,
  detectFormat: (file) => hasRecord(file, isConstraintResult) || isMetricsFile(file),
  parseResults: async (file, context) =>
    hasRecord(file, isConstraintResult)
      ? (await import('./parse.ts')).parseResults(file, context)
      : {
          is: 'other',
          description: "Deequ's metrics, which have no status",
          fix: 'Save the output of checkResultsAsJson instead.',
          companion: true
        }
}
