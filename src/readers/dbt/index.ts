import type { ResultReader } from '../../model/reader.ts'
import { type JsonObject, toObject } from '../../util/json.ts'
import { locateCheck, locateProject } from './locate.ts'
import { selectManifestFields } from './manifest-fields.ts'
import { getArtifactType } from './metadata.ts'
import { DBT_TRAITS } from './traits.ts'

/** These keys identify the files in target/ that have no schema URL. */
const UNVERSIONED_ARTIFACT_KEYS = ['_invocation_id', 'semantic_models', 'semantic_model']

const isArtifact = (document: JsonObject): boolean =>
  getArtifactType(document) !== undefined || UNVERSIONED_ARTIFACT_KEYS.some((key) => key in document)

export const dbtReader: ResultReader = {
  id: 'dbt',
  displayName: 'dbt',
  traits: DBT_TRAITS,
  companionFiles: ['manifest.json', 'catalog.json', 'run_results.json', 'sources.json', 'freshness.json'],
  lateCompanionFiles: ['catalog.json'],
  listUploadedCompanions: (path) =>
    /(^|\/)(run_results|sources|freshness)\.json$/.test(path) ? ['manifest.json', 'catalog.json'] : [],
  resultKeys: ['adapter_response'],
  byproducts: [
    {
      pathPattern: /(^|\/)dbt\.log(\.\d+)?$/,
      textPattern: /Running with dbt=/,
      description: "dbt's log",
      fix: 'Set "results" to target/run_results.json instead.'
    },
    {
      pathPattern:
        /(^|\/)(graph_summary|semantic_manifest|osi_document|perf_info|file_diff|[^/]+\.macro_spans)\.json$|(^|\/)target[^/]*\/(compiled|run|generic_tests|schemas)\//,
      description: 'a dbt build artifact, which contains no results',
      fix: 'Set "results" to run_results.json, sources.json or freshness.json instead.'
    }
  ],
  retryCommandPattern: /^(?:cd [^;&|]+&& )?[^;&|]*\bdbtf?(?:\.exe)?(?: -\S+)* retry\b[^;&|]*$/,
  commandErrorClasses: [
    {
      patterns: [
        /(?:Compilation Error[^]{0,600}?)?depends on an?\s+(?:node|source)\s+named\s+'([\w.]{1,128})'/u,
        /Ref '([\w.]{1,128})' not found/u
      ],
      formatMessage: (name) =>
        `A ref() or source() names ${name}, which is not in the project or is disabled`,
      capturesKeywordsOnly: true
    },
    {
      patterns: [/Env var required but not provided: '(\w{1,128})'/u],
      formatMessage: (name) => `The environment variable ${name} is not set`,
      capturesKeywordsOnly: true
    },
    {
      patterns: [
        /Could not find profile named|does not have a target named|No dbt_project\.yml found|Invalid value for '--profiles-dir'/u
      ],
      formatMessage: () => 'dbt did not find the project, the profile or the target'
    }
  ],
  generatedDirectories: ['target', 'dbt_packages', 'dbt_internal_packages', 'dbt_modules'],
  selectJsonFields: selectManifestFields,
  detectFormat: (file) => file.format === 'json' && isArtifact(toObject(file.document)),
  parseResults: async (file, context) =>
    file.format === 'json'
      ? (await import('./parse.ts')).parseArtifact(toObject(file.document), context)
      : undefined,
  locateCheck,
  locateProject,
  definitionFilePattern: /\.(ya?ml|sql)$/,
  listDatasetDefinitions: async (file) =>
    (await import('./dataset-definitions.ts')).listDatasetDefinitions(file),
  detectProject: async (files, context) => (await import('./detect-project.ts')).detectProject(files, context)
}
