import type { ResultReader } from '../../model/reader.ts'
import { toObject } from '../../util/json.ts'
import { locateCheck } from './locate.ts'

function isTestResult(document: unknown): boolean {
  const result = toObject(document)
  return (
    ['runId', 'timestampStart', 'checks'].every((key) => key in result) ||
    result.kind === 'ObservabilityResults'
  )
}

export const datacontractReader: ResultReader = {
  id: 'datacontract',
  displayName: 'datacontract-cli',
  traits: {
    exitCodes: { failure: [1], warning: [], crashDescription: 'datacontract-cli did not finish' },
    severityFollowsStatus: true,
    measurementHints: {
      rows: 'a rowCount rule in the data contract',
      newest: 'a freshness service level in the data contract'
    }
  },
  resultKeys: ['dataContractId'],
  detectFormat: (file) => file.format === 'json' && isTestResult(file.document),
  parseResults: async (file, context) =>
    file.format === 'json'
      ? (await import('./parse.ts')).parseResults(toObject(file.document), context)
      : undefined,
  locateCheck,
  definitionFilePattern: /\.ya?ml$/,
  listDatasetDefinitions: async (file) =>
    (await import('./dataset-definitions.ts')).listDatasetDefinitions(file),
  detectProject: async (files) => (await import('./detect-project.ts')).detectProject(files)
}
