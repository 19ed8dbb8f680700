import { spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { type CheckSpec, groupByDataset } from './check-specs.ts'
import { generateDbtProject } from './dbt-project.ts'
import { createCliCommand, ROOT, createTempDirectory } from './measure.ts'
import { RESULT_BUILDERS } from './result-builders.ts'

type Json = Record<string, unknown>

export interface GeneratorOptions {
  failEvery: number
  /** Inserted into names, and into messages if the format has them. */
  sampleText: string
  messageLength: number
}

export const DEFAULT_OPTIONS: GeneratorOptions = { failEvery: 50, sampleText: 'orders', messageLength: 20 }

/** Writes results to a new directory, and returns it with the relative path to pass to the gate. */
export type ResultGenerator = (
  checkCount: number,
  options: GeneratorOptions
) => { directory: string; path: string }

const readExampleFile = (name: string): unknown =>
  JSON.parse(readFileSync(join(ROOT, 'examples/shop/results', name), 'utf8'))

const writeResultFile = (path: string, content: unknown): ReturnType<ResultGenerator> => ({
  directory: createTempDirectory({ [path]: content }),
  path
})

const createCheckSpecs = (
  checkCount: number,
  { failEvery, sampleText, messageLength }: GeneratorOptions
): CheckSpec[] =>
  Array.from({ length: checkCount }, (_, index) => ({
    dataset: `${sampleText}_${Math.floor(index / 20)}`,
    column: `column_${index % 20}`,
    isFailing: index % failEvery === failEvery - 1,
    message: ''.padEnd(messageLength, `${sampleText} <b>|${index} `)
  }))

const buildCustomRecords = (specs: CheckSpec[]): Json[] =>
  specs.map(({ dataset, column, isFailing, message }) => ({
    check_id: `${dataset}.${column}.not_null`,
    subject: `${dataset}.${column}`,
    ...(isFailing ? { status: 'fail', failures: 3, message } : { status: 'pass', failures: 0 }),
    total: 1000
  }))

function buildGxSuites(specs: CheckSpec[]): Json[] {
  const [suite] = readExampleFile('gx/orders.json') as [Json & { meta: Json }]
  return groupByDataset(specs).map(([dataset, checks]) => ({
    ...suite,
    success: !checks.some(({ isFailing }) => isFailing),
    suite_name: dataset,
    statistics: {
      evaluated_expectations: checks.length,
      unsuccessful_expectations: checks.filter(({ isFailing }) => isFailing).length
    },
    meta: { ...suite.meta, active_batch_definition: { datasource_name: 'shop', data_asset_name: dataset } },
    results: checks.map(({ column, isFailing, message }) => ({
      success: !isFailing,
      expectation_config: {
        type: 'expect_column_values_to_not_be_null',
        kwargs: { batch_id: `shop-${dataset}`, column },
        meta: {},
        severity: 'critical'
      },
      result: {
        element_count: 1000,
        unexpected_count: isFailing ? 3 : 0,
        partial_unexpected_list: isFailing ? [message] : []
      },
      meta: {},
      exception_info: { raised_exception: false, exception_traceback: null, exception_message: null }
    }))
  }))
}

function buildSodaScanMessages(specs: CheckSpec[]): string[] {
  const sections = (['PASSED', 'FAILED'] as const).flatMap((outcome) => {
    const matchingSpecs = specs.filter(({ isFailing }) => isFailing === (outcome === 'FAILED'))
    const lines = groupByDataset(matchingSpecs).flatMap(([dataset, checks]) => [
      `    ${dataset} in shop`,
      ...checks.flatMap(({ column, isFailing }) => [
        `      missing_count(${column}) = 0 [${outcome}]`,
        ...(isFailing ? ['        check_value: 3'] : [])
      ])
    ])
    return matchingSpecs.length > 0
      ? [`${matchingSpecs.length}/${specs.length} checks ${outcome}: `].concat(lines)
      : []
  })
  return ['Soda Core 3.5.6', 'Scan summary:'].concat(
    sections,
    'Oops! 1 failures. 0 warnings. 0 errors. 0 pass.'
  )
}

function buildSodaScanJson(specs: CheckSpec[]): Json {
  const scan = readExampleFile('soda/scan.json') as Json & { checks: Json[] }
  const getMetricId = ({ dataset, column }: CheckSpec): string =>
    `metric-Soda Core CLI-shop-${dataset}-${column}-missing_count`
  return {
    ...scan,
    queries: [],
    logs: buildSodaScanMessages(specs).map((message, index) => ({ level: 'info', message, index })),
    metrics: specs.map((spec) => ({
      identity: getMetricId(spec),
      metricName: 'missing_count',
      value: spec.isFailing ? 3 : 0
    })),
    checks: specs.map((spec) => ({
      ...scan.checks[0],
      name: `missing_count(${spec.column}) = 0`,
      definition: `checks for ${spec.dataset}:\n  missing_count(${spec.column}) = 0`,
      table: spec.dataset,
      column: spec.column,
      metrics: [getMetricId(spec)],
      outcome: spec.isFailing ? 'fail' : 'pass',
      diagnostics: { blocks: [], value: spec.isFailing ? 3 : 0 }
    }))
  }
}

function buildSodaContractLog([dataset, checks]: [string, CheckSpec[]]): string {
  const failed = checks.filter(({ isFailing }) => isFailing).length
  const tableBorder = '+--------+-------+-----------+---------+-------------+'
  const rows = checks.flatMap(({ column, isFailing }) => [
    `| ${column} | No missing values | level: fail | ${isFailing ? '❌ FAILED' : '✅ PASSED'} | missing_count: ${isFailing ? 3 : 0} |`,
    '|  |  | must be: 0 |  | check_rows_tested: 1000 |',
    '|  |  |  |  | dataset_rows_tested: 1000 |',
    tableBorder
  ])
  const summaryCounts = {
    Checks: checks.length,
    Passed: checks.length - failed,
    Failed: failed,
    Warned: 0,
    'Not Evaluated': 0,
    Excluded: 0,
    'Runtime Errors': 0
  }
  return [
    '____/\\___/___/_/  _\\\\ CLI v4.28.0',
    `Verifying contract 📜 ${dataset}.yml 🤞`,
    `### Contract results for shop/main/${dataset}`,
    tableBorder,
    '| Column | Check | Threshold | Outcome | Diagnostics |',
    tableBorder,
    ...rows,
    '# Summary:',
    ...Object.entries(summaryCounts).map(([title, count]) => `| ${title} | ${count} | |`),
    ''
  ].join('\n')
}

const escapeXml = (text: string): string => text.replaceAll('<', '&lt;').replaceAll('>', '&gt;')

function buildJunitXml(specs: CheckSpec[]): string {
  const suites = groupByDataset(specs).map(([dataset, checks]) => {
    const cases = checks.map(({ column, isFailing, message }) => {
      const failure = isFailing ? `<failure message="assert 3 == 0">${escapeXml(message)}</failure>` : ''
      return `<testcase classname="tests.${dataset}" name="test_${column}" time="0.01">${failure}</testcase>`
    })
    return `<testsuite name="${dataset}">${cases.join('\n')}</testsuite>`
  })
  return `<?xml version="1.0" encoding="utf-8"?>\n<testsuites>${suites.join('\n')}</testsuites>\n`
}

function buildOdibiStory(specs: CheckSpec[]): Json {
  const nodes = specs.map(({ dataset, column, isFailing }) => ({
    node_name: `${dataset}_${column}`,
    ...(isFailing
      ? {
          status: 'failed',
          error_message: `  Failures:\n    * Column '${column}' contains 3 NULLs\n  Type: ValidationError`
        }
      : { status: 'success', rows_out: 1000, schema_out: { [column]: 'int64' } })
  }))
  return { pipeline_name: 'shop', total_nodes: nodes.length, nodes }
}

function generateGateReport(specs: CheckSpec[]): ReturnType<ResultGenerator> {
  const { directory } = writeResultFile('checks.json', buildCustomRecords(specs))
  const [program = '', ...args] = createCliCommand('', directory, ['checks.json', '--json=shard.json']).argv
  spawnSync(program, args, { cwd: directory, stdio: 'ignore' })
  return { directory, path: 'shard.json' }
}

export const RESULT_GENERATORS: Record<string, ResultGenerator> = {
  // 200,000 tests with the usual SQL would exceed the file size limit.
  dbt: (checkCount, { failEvery, sampleText }) => ({
    directory: generateDbtProject(checkCount, { failEvery, comment: sampleText, lean: true }).directory,
    path: 'run_results.json'
  }),
  GX: (checkCount, options) =>
    writeResultFile('gx.json', buildGxSuites(createCheckSpecs(checkCount, options))),
  'Soda v3 JSON': (checkCount, options) =>
    writeResultFile('scan.json', buildSodaScanJson(createCheckSpecs(checkCount, options))),
  'Soda v3 log': (checkCount, options) =>
    writeResultFile(
      'scan.log',
      buildSodaScanMessages(createCheckSpecs(checkCount, options))
        .map((message) => `[03:00:00] ${message}\n`)
        .join('')
    ),
  'Soda v4 log': (checkCount, options) =>
    writeResultFile(
      'verify.log',
      groupByDataset(createCheckSpecs(checkCount, options)).map(buildSodaContractLog).join('')
    ),
  JUnit: (checkCount, options) =>
    writeResultFile('junit.xml', buildJunitXml(createCheckSpecs(checkCount, options))),
  Odibi: (checkCount, options) =>
    writeResultFile('story.json', buildOdibiStory(createCheckSpecs(checkCount, options))),
  ...Object.fromEntries(
    Object.entries(RESULT_BUILDERS).map(([title, [path, buildContent]]): [string, ResultGenerator] => [
      title,
      (checkCount, options) => writeResultFile(path, buildContent(createCheckSpecs(checkCount, options)))
    ])
  ),
  'a report': (checkCount, options) => generateGateReport(createCheckSpecs(checkCount, options)),
  'custom JSON': (checkCount, options) =>
    writeResultFile('checks.json', buildCustomRecords(createCheckSpecs(checkCount, options))),
  'custom JSON Lines': (checkCount, options) =>
    writeResultFile(
      'checks.jsonl',
      buildCustomRecords(createCheckSpecs(checkCount, options))
        .map((record) => `${JSON.stringify(record)}\n`)
        .join('')
    )
}

/** Writes one GX suite result per file, in the layout of a validations store. */
export function generateGxStore(fileCount: number): ReturnType<ResultGenerator> {
  const suites = buildGxSuites(createCheckSpecs(fileCount * 20, DEFAULT_OPTIONS))
  const paths = suites.map((suite): [string, Json] => [
    `validations/${String(suite.suite_name)}/__none__/20270105T030000.000000Z/shop.json`,
    suite
  ])
  return { directory: createTempDirectory(Object.fromEntries(paths)), path: 'validations' }
}
