import type { ResultReader } from '../../model/reader.ts'
import { toObject } from '../../util/json.ts'
import { locateCheck } from './locate.ts'

const DESCRIPTOR_PATH = /(datapackage|\.package)\.json$/

function isReport(document: unknown): boolean {
  const { valid, tasks, stats } = toObject(document)
  return typeof valid === 'boolean' && Array.isArray(tasks) && 'tasks' in toObject(stats)
}

export const frictionlessReader: ResultReader = {
  id: 'frictionless',
  displayName: 'Frictionless',
  traits: {
    exitCodes: { failure: [1], warning: [], crashDescription: 'Frictionless did not finish' },
    listsOnlyFailures: true,
    measurementHints: { columns: 'the datapackage.json or schema.json of Frictionless beside its report' },
    describeCountFix: ({ unit }) =>
      unit === 'capped' ? 'raise --limit-errors and remove --limit-rows' : undefined
  },
  companionFiles: ['datapackage.json', 'schema.json'],
  projectFilePattern: DESCRIPTOR_PATH,
  byproducts: [
    {
      pathPattern: DESCRIPTOR_PATH,
      description: 'the descriptor of a data package',
      fix: 'Set "results" to the output of "frictionless validate --json".'
    }
  ],
  locateCheck,
  definitionFilePattern: /(^|\/)datapackage\.json$|\.package\.json$|schema[^/]*\.json$/,
  listDatasetDefinitions: async (file) =>
    (await import('./dataset-definitions.ts')).listDatasetDefinitions(file),
  detectFormat: (file) => file.format === 'json' && isReport(file.document),
  parseResults: async (file, context) =>
    file.format === 'json'
      ? (await import('./parse.ts')).parseResults(toObject(file.document), context)
      : undefined,
  detectProject: async (files) => (await import('./detect-project.ts')).detectProject(files)
}
