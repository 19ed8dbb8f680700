import type { ResultReader } from '../../model/reader.ts'
import { isPossibleSodaLog, isScanJson } from './detect.ts'
import { V3_EXIT_CODES } from './exit-codes.ts'
import { locateCheck } from './locate.ts'

export const sodaReader: ResultReader = {
  id: 'soda',
  displayName: 'Soda',
  traits: {
    exitCodes: V3_EXIT_CODES,
    describeCountFix: ({ unit }) =>
      unit === 'values' ? 'use a "failed rows" check whose query returns each duplicate row' : undefined,
    severityFollowsStatus: true,
    measurementHints: {
      rows: 'a row-count check in Soda',
      columns: 'a schema check in Soda v3',
      newest: 'a freshness check in Soda v3'
    }
  },
  supportsMixedLogs: true,
  resultKeys: ['hasFailures'],
  errorSignatures: [
    {
      pattern: /^Usage: soda/m,
      message: "The file contains Soda's usage text and no results. Correct the command and rerun it."
    }
  ],
  detectFormat: (file) => (file.format === 'text' ? isPossibleSodaLog(file.text) : isScanJson(file.document)),
  parseResults: async (file, context) => (await import('./parse.ts')).parseResults(file, context),
  locateCheck,
  definitionFilePattern: /\.ya?ml$/,
  listDatasetDefinitions: async (file) =>
    (await import('./dataset-definitions.ts')).listDatasetDefinitions(file),
  detectProject: async (files) => (await import('./detect-project.ts')).detectProject(files)
}
