import type { ResultReader } from '../../model/reader.ts'
import { formatCheckTitle } from '../../model/check.ts'
import { formatCount, formatList } from '../../util/format.ts'
import { type JsonObject, toArray, toObject, toText } from '../../util/json.ts'
import { locateCheck } from './locate.ts'

/** Accepts a story with any one key missing, so that a corrupt story is reported and not ignored. */
const isStory = (document: JsonObject): boolean =>
  toText(document.pipeline_name)
    ? 'nodes' in document || 'total_nodes' in document
    : 'failed_nodes' in document && 'node_name' in toObject(toArray(document.nodes)[0])

const isLineage = (document: JsonObject): boolean => 'layers' in document && 'nodes' in document

export const odibiReader: ResultReader = {
  id: 'odibi',
  displayName: 'Odibi',
  byproducts: [
    {
      pathPattern: /(^|\/)(_delta_log\/[^/]+|\.pipelines\.json)$/,
      description: "a Delta transaction log or Odibi's documentation state",
      fix: 'Specify the stories directory.'
    }
  ],
  traits: {
    exitCodes: { failure: [1], warning: [], crashDescription: 'Odibi did not finish' },
    formatSkippedDependents: (skippedCount, failures) =>
      `${formatCount(skippedCount, 'node')} never ran: Odibi skipped them because of ${formatList(failures.map(formatCheckTitle), 3)}, which no longer blocks. Fix it, or set the node's validation mode to warn.`
  },
  locateCheck,
  definitionFilePattern: /\.ya?ml$/,
  listDatasetDefinitions: async (file) =>
    (await import('./dataset-definitions.ts')).listDatasetDefinitions(file),
  hasChecksInPipelineCode: true,
  detectFormat: (file) =>
    file.format === 'json' && (isStory(toObject(file.document)) || isLineage(toObject(file.document))),
  async parseResults(file, context) {
    if (file.format !== 'json') return undefined
    const document = toObject(file.document)
    if (!isStory(document)) {
      return {
        is: 'other',
        description: "Odibi's lineage, which contains no results",
        fix: 'Specify the stories directory.'
      }
    }
    const pipeline = toText(document.pipeline_name) ?? 'pipeline'
    return { is: 'result', runs: [(await import('./story.ts')).parseStory(pipeline, document, context)] }
  }
}
