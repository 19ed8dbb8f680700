import type { Check } from '../../model/check.ts'
import type { ResultReader } from '../../model/reader.ts'
import { detectScriptException } from '../shared/script-exception.ts'
import { findSuiteResults, hasExpectationList, isPossibleGxLog } from './detect.ts'
import { locateCheck } from './locate.ts'

function describeCountFix({ unit, kind }: Check): string | undefined {
  if (unit === 'values') return 'use expect_column_values_to_be_in_set'
  if (unit === 'capped') return 'upgrade GX'
  return ['completeness', 'uniqueness', 'validity'].includes(kind)
    ? 'use an expectation on each value, with a result_format other than BOOLEAN_ONLY'
    : undefined
}

export const gxReader: ResultReader = {
  id: 'gx',
  displayName: 'Great Expectations',
  traits: {
    describeCountFix,
    // The validations store has the layout <suite>/<run name>/<run time>/<batch>.json.
    runDirectoryPattern: /[^/]+\/\d{8}T\d{6}[\d.]*Z\//,
    measurementHints: { rows: 'a row-count check in GX', columns: 'a schema check in GX' }
  },
  supportsMixedLogs: true,
  resultKeys: ['expectation_config', 'evaluated_expectations'],
  byproducts: [
    {
      pathPattern:
        /(^|\/)(gx|great_expectations)\/(checkpoints|validation_definitions|profilers|uncommitted\/data_docs)\//,
      description: 'GX configuration or Data Docs, which contain no results',
      fix: 'Specify the directory gx/uncommitted/validations.'
    }
  ],
  generatedDirectories: ['uncommitted'],
  locateCheck,
  detectEarlyStop: detectScriptException,
  definitionFilePattern: /(^|\/)expectations\/.+\.json$/,
  listDatasetDefinitions: async (file) =>
    (await import('./dataset-definitions.ts')).listDatasetDefinitions(file),
  hasChecksInPipelineCode: true,
  detectFormat: (file) =>
    file.format === 'text'
      ? isPossibleGxLog(file.text)
      : hasExpectationList(file.document) || findSuiteResults(file.document) !== undefined,
  parseResults: async (file, context) => (await import('./parse.ts')).parseResults(file, context),
  detectProject: async (files) => (await import('./detect-project.ts')).detectProject(files)
}
