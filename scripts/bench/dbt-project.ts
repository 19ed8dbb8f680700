import { appendFileSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { ROOT, createTempDirectory } from './measure.ts'

type Json = Record<string, unknown>

export const TESTS_PER_MODEL = 5

const readExampleFile = (name: string): Json =>
  JSON.parse(readFileSync(join(ROOT, 'examples/shop/results/dbt', name), 'utf8')) as Json

export interface DbtProjectOptions {
  /** One test in `failEvery` fails. */
  failEvery?: number
  /** Without lineage the manifest's child_map is empty. */
  lineage?: boolean
  /** A comment in each model's SQL. */
  comment?: string
  /** Omits the SQL and the largest fields that the gate does not read. */
  lean?: boolean
}

export interface DbtProject {
  directory: string
  testIds: string[]
}

/** Clones a model and a test of the example, so that keys, nesting and bytes per test are dbt's own. */
export function generateDbtProject(
  testCount: number,
  { failEvery = 50, lineage = true, comment = 'by day', lean = false }: DbtProjectOptions = {}
): DbtProject {
  const { nodes, metadata, ...rest } = readExampleFile('manifest.json')
  const run = readExampleFile('run_results.json')
  const exampleNodes = Object.values(nodes as Record<string, Json>)
  const fullTestNode = exampleNodes.find(({ name }) => name === 'not_null_orders_order_id') ?? {}
  const test = lean
    ? Object.fromEntries(
        Object.entries(fullTestNode).filter(([key]) => !/_code$|^(build|compiled)_path$|^fqn$/.test(key))
      )
    : fullTestNode
  const sql = `select "id" as id, coalesce(amount, 0) as amount -- ${comment}\n`.repeat(lean ? 1 : 50)
  const model = {
    ...exampleNodes.find(({ unique_id }) => unique_id === 'model.shop.orders'),
    raw_code: sql,
    compiled_code: sql
  }
  const exampleResult = (run.results as Json[]).find(({ unique_id }) => unique_id === test.unique_id)

  const directory = createTempDirectory()
  const manifest = join(directory, 'manifest.json')
  const results: Json[] = []
  const children: Record<string, string[]> = {}
  writeFileSync(manifest, `{"metadata":${JSON.stringify(metadata)},"nodes":{`)
  for (let modelIndex = 0; modelIndex * TESTS_PER_MODEL < testCount; modelIndex++) {
    const id = `model.shop.orders_${modelIndex}`
    const serializeForModel = (node: unknown): string =>
      JSON.stringify(node).replaceAll('orders', `orders_${modelIndex}`)
    const entries = [`"${id}":${serializeForModel(model)}`]
    const childIds: string[] = (children[id] = [])
    if (modelIndex > 0) children[`model.shop.orders_${(modelIndex - 1) >> 1}`]?.push(id)
    for (let column = 0; column < TESTS_PER_MODEL && results.length < testCount; column++) {
      const serializeForColumn = (node: unknown): string =>
        serializeForModel(node).replaceAll('order_id', `column_${column}`)
      const result = JSON.parse(serializeForColumn(exampleResult)) as Json
      const isFailing = results.length % failEvery === failEvery - 1
      results.push(
        isFailing
          ? { ...result, status: 'fail', failures: 3, message: 'Got 3 results, configured to fail if != 0' }
          : result
      )
      childIds.push(String(result.unique_id))
      entries.push(`"${String(result.unique_id)}":${serializeForColumn(test)}`)
    }
    appendFileSync(manifest, (modelIndex > 0 ? ',' : '') + entries.join(','))
  }
  const parents = Object.fromEntries(
    Object.entries(children).flatMap(([id, childIds]) => childIds.map((child) => [child, [id]]))
  )
  // `unused_map` keeps the file size equal, so that only the use of lineage differs.
  const maps = {
    parent_map: parents,
    ...(lineage ? { child_map: children } : { child_map: {}, unused_map: children })
  }
  appendFileSync(manifest, `},${JSON.stringify({ ...rest, ...maps }).slice(1)}`)
  writeFileSync(join(directory, 'run_results.json'), JSON.stringify({ ...run, results }))
  return { directory, testIds: results.map(({ unique_id }) => `dbt.${String(unique_id)}`) }
}
