import type { ResultReader } from '../../model/reader.ts'
import { isObject, toObject } from '../../util/json.ts'
import { hasRecord } from '../shared/json-lines.ts'
import { MANIFEST_PATHS } from './manifest-paths.ts'

function isEvent(record: unknown): boolean {
  const { eventTime, run, job, dataset, producer } = toObject(record)
  return (
    eventTime !== undefined &&
    (isObject(job) || isObject(dataset)) &&
    (isObject(run) || producer !== undefined)
  )
}

export const openlineageReader: ResultReader = {
  id: 'openlineage',
  displayName: 'OpenLineage',
  traits: {
    describeCountFix: ({ unit, failures }) => {
      if (unit === 'capped') return 'remove "limit" from the config of the test'
      return unit === 'unknown' && failures !== undefined
        ? "keep dbt's manifest.json beside the events"
        : undefined
    },
    measurementHints: {
      rows: 'a dataQualityMetrics or outputStatistics facet in OpenLineage',
      columns: 'a schema facet with types in OpenLineage',
      newest: 'lastUpdated in a dataQualityMetrics facet in OpenLineage'
    }
  },
  companionFiles: MANIFEST_PATHS,
  resultKeys: ['dataQualityAssertions'],
  detectFormat: (file) => hasRecord(file, isEvent),
  parseResults: async (file, context) => (await import('./parse.ts')).parseResults(file, context)
}
