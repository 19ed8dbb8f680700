import { runGate } from '../../src/pipeline/run.ts'
import { createDbtArtifacts } from './dbt-project.ts'
import { NOW } from './fixtures.ts'
import { createWorkspace, touchResultFiles } from './workspace.ts'

const BASE_SHA = 'b'.repeat(40)

const createModel = (name, parent) => ({
  [`model.shop.${name}`]: {
    status: 'success',
    file: `models/${name}.sql`,
    patch_path: 'shop://models/schema.yml',
    on: parent && `model.shop.${parent}`
  }
})

/** Returns a `nodes` entry for a generic test on the column "id". It passes if `failures` is 0. */
export const createTest = (type, model, failures, { name = `${type}_${model}_id`, ...fields } = {}) => ({
  [`test.shop.${name}.0123456789`]: {
    status: failures > 0 ? 'fail' : 'pass',
    failures,
    type,
    on: `model.shop.${model}`,
    column_name: 'id',
    file: 'models/schema.yml',
    ...fields
  }
})

/** The artifacts of a project with `nodes`, the chain staging > orders > revenue > the exposure finance, and customers. */
export function createShopTarget(nodes = {}, directory = '.') {
  const files = createDbtArtifacts(
    {
      ...createModel('staging'),
      ...createModel('orders', 'staging'),
      ...createModel('revenue', 'orders'),
      ...createModel('customers'),
      ...nodes
    },
    `${directory}/target`
  )
  const manifest = files[`${directory}/target/manifest.json`]
  manifest.metadata.project_name = 'shop'
  manifest.exposures = { 'exposure.shop.finance': { original_file_path: 'models/exposures.yml' } }
  ;(manifest.child_map['model.shop.revenue'] ??= []).push('exposure.shop.finance')
  return { ...files, [`${directory}/dbt_project.yml`]: 'name: shop\n' }
}

/**
 * A repository that starts with `baseFiles`. `runOnMain(files)` stores a history. `runOnPullRequest(files, changedPaths)`
 * compares with the files of the last run on main; without `changedPaths` the list is truncated.
 */
export function createRepository(baseFiles = {}, defaultOptions = {}) {
  const cwd = createWorkspace(baseFiles)
  const readBaseText = (path) => {
    const content = baseFiles[path]
    return typeof content === 'object' ? JSON.stringify(content) : content
  }
  async function run(files, context, options) {
    cwd.write(files)
    touchResultFiles(cwd.dir, context.now ?? NOW)
    const { report, exitCode } = await runGate(
      {
        results: 'target/run_results.json',
        state: 'state.json',
        'max-age': 'off',
        ...defaultOptions,
        ...options
      },
      { cwd: cwd.dir, now: NOW, ...context }
    )
    return { ...JSON.parse(JSON.stringify(report)), exitCode }
  }
  const createBaseCommit = (changedPaths) => ({
    sha: BASE_SHA,
    changedFiles:
      changedPaths && new Map(changedPaths.map((path) => (Array.isArray(path) ? path : [path, 'modified']))),
    readFile: async (path) => readBaseText(path),
    readVersions: async (texts) =>
      new Map(
        [...texts].map(([path, headText]) => [
          path,
          { baseText: readBaseText(path) ?? (changedPaths.includes(path) ? headText : ''), headText }
        ])
      )
  })
  return {
    cwd,
    runOnMain(files, options) {
      baseFiles = { ...baseFiles, ...files }
      return run(files, {}, options)
    },
    runOnPullRequest: (files, changedPaths, options) =>
      run(files, { isPullRequest: true, loadBaseCommit: async () => createBaseCommit(changedPaths) }, options)
  }
}

export const getRelaxationNote = ({ relaxation_notes }) => relaxation_notes?.[0].replace(/^.*?: /, '')

/** Maps the subject of each failure to its `relation`. */
export const getRelations = ({ blockers, warnings, ratcheted }) =>
  Object.fromEntries(
    [blockers, warnings, ratcheted].flat().map((check) => [check.subject ?? check.name, check.relation])
  )

export const getChangedNames = ({ pull_request }) => pull_request.datasets.map(({ name }) => name).sort()
