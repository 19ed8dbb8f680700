import { expect, test } from '@jest/globals'
import * as fc from 'fast-check'
import {
  getAllRecords,
  createDbtTarget,
  editFixture,
  readFixture,
  runGateOnFiles,
  runGateInDirectory,
  NOW
} from '../support/fixtures.ts'
import { buildJsonReport } from '../support/shards.ts'
import { createWorkspace } from '../support/workspace.ts'

const SEED = 20270106
const DBT_SKIPS = 'warn-test-crashes'

const record = fc.record(
  {
    check_id: fc.constantFrom('a', 'b', 'c'),
    status: fc.constantFrom('pass', 'pass', 'fail', 'warn', 'error', 'skipped'),
    subject: fc.constantFrom('orders.id', 'orders', 'payments.id'),
    severity: fc.constantFrom('error', 'warn'),
    kind: fc.constantFrom('volume', 'uniqueness', 'other'),
    failures: fc.nat(4),
    total: fc.constantFrom(0, 10, 100),
    owner: fc.constant('@engine'),
    ratchet: fc.constant(true)
  },
  { requiredKeys: ['check_id', 'status', 'subject'] }
)
const dataset = fc.record({ name: fc.constantFrom('orders', 'payments'), rows: fc.constantFrom(0, 50, 500) })
const custom = fc
  .record({ checks: fc.array(record, { maxLength: 4 }), datasets: fc.array(dataset, { maxLength: 1 }) })
  .map((content) => ({ 'checks.json': content }))

const createStory = (name, day) => ({
  [`orders_silver/2027-01-0${day}/run_01-00-00.json`]: editFixture(`odibi/${name}.json`, (document) => {
    document.started_at = `2027-01-0${day}T01:00:00Z`
  })
})
const emptySuite = editFixture('gx/suite.json', ({ results }) =>
  results.forEach(({ result }) => (result.element_count = 0))
)

/** The files that one step writes. */
const output = fc.oneof(
  custom,
  custom,
  fc.constantFrom(
    ...['build', 'errors', 'freshness', 'state-modified', 'docs-generate', DBT_SKIPS].map((name) =>
      createDbtTarget(name)
    ),
    ...[
      'gx/suite.json',
      'soda/v3-freshness.json',
      'soda/v4-fail.log',
      'junit/pytest-parameters.xml',
      'junit/datacontract.xml'
    ].map((name) => ({ [name]: readFixture(name) })),
    { 'checkpoint.json': [editFixture('gx/suite.json'), emptySuite] },
    { ...createStory('gate-abort', 3), ...createStory('mode-warn', 5) },
    createStory('tests-fail', 5),
    { 'cut.json': '[{"check_id": "a", "sta' },
    {}
  )
)
const input = fc.record({
  files: output,
  entrySuffix: fc.constantFrom(
    '',
    '',
    '',
    ': success',
    ': failure',
    ': cancelled',
    ': optional',
    ': allow-empty'
  ),
  shardIndex: fc.nat(3)
})

const policy = fc.record(
  {
    rules: fc.subarray([
      { match: { engine: ['dbt', 'odibi'] }, severity: 'warn' },
      { match: { kind: 'uniqueness' }, severity: 'error' },
      { match: { dataset: 'payments' }, owner: '@policy' },
      { match: { owner: '@engine' }, severity: 'warn' },
      { match: { check_id: 'b' }, min_pass_rate: 0.9 },
      { match: { check_id: 'c' }, required: true }
    ]),
    datasets: fc.record({
      orders: fc.constantFrom(
        { row_count: { min: 100 } },
        { require: ['volume'], owner: '@orders' },
        { require_pass_rate: 0.95 }
      )
    }),
    require_owner: fc.boolean(),
    fail_on: fc.constantFrom('error', 'warning', 'any')
  },
  { requiredKeys: ['rules'] }
)
const ratchet = fc.subarray(
  ['a', 'b'].map((check_id) => ({ check_id, max_failures: 4, until: '2027-02-01', reason: 'known' }))
)
const policyFiles = fc.record({ 'dq-gate.yml': policy, 'dq-gate.ratchet.yml': ratchet })

const collectFiles = (inputs) =>
  Object.fromEntries(
    inputs.flatMap(({ directory, files }) =>
      Object.entries(files).map(([name, content]) => [`${directory}/${name}`, content])
    )
  )
const formatResultLines = (inputs) =>
  inputs.map(({ directory, entrySuffix }) => directory + entrySuffix).join('\n')

/** A merged evidence blocker also names its shard, which becomes part of a duplicate id. */
const summarizeReport = (report) => ({
  verdict: report.verdict,
  exitCode: report.exitCode,
  datasets: report.datasets,
  evidenceBlockers: report.blockers
    .filter(({ kind }) => kind === 'evidence')
    .map(({ subject, name, message }) => [subject, name, message].join(' | '))
    .sort(),
  blockers: report.blockers.filter(({ kind }) => kind !== 'evidence'),
  others: getAllRecords({ ...report, blockers: [] })
})

test('merging the reports of any split of the inputs, made under any policy, equals a single run over all inputs', async () => {
  const verdicts = new Set()
  await fc.assert(
    fc.asyncProperty(
      fc.array(input, { minLength: 1, maxLength: 5 }),
      policyFiles,
      policyFiles,
      async (generated, currentPolicy, shardPolicy) => {
        const inputs = generated.map((generatedInput, index) => ({
          ...generatedInput,
          directory: `step${index}`
        }))
        const singleRunReport = await runGateOnFiles(
          { ...collectFiles(inputs), ...currentPolicy },
          formatResultLines(inputs)
        )

        const shards = [...Map.groupBy(inputs, ({ shardIndex }) => shardIndex).values()]
        const mergeWorkspace = createWorkspace(currentPolicy)
        for (const [index, shardInputs] of shards.entries()) {
          const shard = `${index + 1}/${shards.length}`
          mergeWorkspace.write({
            [`reports/${index}.json`]: await buildJsonReport(
              { ...collectFiles(shardInputs), ...shardPolicy },
              formatResultLines(shardInputs),
              {
                shard
              }
            )
          })
        }
        const merged = await runGateInDirectory(mergeWorkspace.dir, 'reports')
        expect(summarizeReport(merged)).toEqual(summarizeReport(singleRunReport))

        // A fork's merged report is imported again to post the comment.
        mergeWorkspace.write({ 'merged.json': { ...merged, exitCode: undefined } })
        expect(
          summarizeReport(await runGateInDirectory(mergeWorkspace.dir, 'merged.json', { now: NOW }))
        ).toEqual(summarizeReport(singleRunReport))
        verdicts.add(singleRunReport.exitCode)
      }
    ),
    { seed: SEED, numRuns: Number(process.env.RUNS ?? 200) }
  )
  expect([...verdicts].sort()).toEqual([0, 1, 2])
})
