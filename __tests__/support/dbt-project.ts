import { editFixture } from './fixtures.ts'

/**
 * Returns run_results.json and manifest.json for `nodes`, keyed by unique id. A node with a `status` has a result row.
 * `on` is the id of the dataset that the node tests or depends on.
 */
export function createDbtArtifacts(nodes, directory = 'target') {
  const result = editFixture('dbt/build.json')
  const { metadata } = editFixture('dbt/manifest.json')
  const manifest = {
    metadata: { ...metadata, invocation_id: result.metadata.invocation_id },
    nodes: {},
    child_map: {}
  }
  result.results = []
  for (const [unique_id, { status, failures, on, type, file, ...rest }] of Object.entries(nodes)) {
    manifest.nodes[unique_id] = {
      unique_id,
      name: unique_id.split('.')[2],
      original_file_path: file,
      attached_node: unique_id.startsWith('test.') ? on : undefined,
      depends_on: { nodes: on ? [on] : [] },
      test_metadata: type && { name: type },
      ...rest
    }
    if (on) (manifest.child_map[on] ??= []).push(unique_id)
    if (status) result.results.push({ unique_id, status, failures })
  }
  return { [`${directory}/run_results.json`]: result, [`${directory}/manifest.json`]: manifest }
}

/** Returns a `nodes` entry for a failed generic test in the project "shop". */
export const createFailedTest = (name, type, model, column_name, fields) => ({
  [`test.shop.${name}.0123456789`]: {
    status: 'fail',
    failures: 1,
    type,
    on: `model.shop.${model}`,
    column_name,
    file: 'models/schema.yml',
    ...fields
  }
})
