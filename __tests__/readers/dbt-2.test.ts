import { describe, expect, test } from '@jest/globals'
import { describeUnitTestDiff } from '../../src/readers/dbt/unit-test-diff.ts'
import { createDbtArtifacts } from '../support/dbt-project.ts'
import { getEvidenceBlockerNames, NOW, runGateOnFiles, selectFields } from '../support/fixtures.ts'

const CRITERIA = { error_after: { count: 30, period: 'hour' } }
const [MODEL, SOURCE] = ['model.shop.revenue', 'source.shop.raw.orders']

const createRow = (unique_id, status) => ({
  unique_id,
  status,
  max_loaded_at: new Date(NOW - 72 * 3600_000).toISOString(),
  max_loaded_at_time_ago_in_s: 72 * 3600,
  criteria: CRITERIA
})

const createArtifact = (schema, fields, invocation_id = 'a') => ({
  metadata: {
    dbt_schema_version: `https://schemas.getdbt.com/dbt/${schema}.json`,
    dbt_version: '2.0.0',
    generated_at: new Date(NOW).toISOString(),
    invocation_id
  },
  ...fields
})

const createTarget = (modelStatus, sourceStatus) => ({
  'target/sources.json': createArtifact('sources/v3', { results: [createRow(SOURCE, sourceStatus)] }),
  'target/freshness.json': createArtifact('freshness/v0', {
    results: [createRow(MODEL, modelStatus), createRow(SOURCE, sourceStatus)]
  })
})

describe('freshness.json', () => {
  test.each(['target', 'target/freshness.json', 'target/sources.json', 'target/*.json: 1'])(
    '%s has the stale model and the stale source once each',
    async (results) => {
      const { blockers } = await runGateOnFiles(createTarget('Error', 'Error'), results)
      expect(selectFields(blockers, 'check_id', 'subject', 'missed_by', 'rerun')).toEqual([
        [`dbt.${SOURCE}`, 'raw.orders', 42, 'dbt source freshness --select source:raw.orders'],
        ['dbt.freshness.shop.revenue', 'revenue', 42, 'dbt freshness --select revenue']
      ])
    }
  )

  test('fresh datasets are a go', async () => {
    const { verdict, passed } = await runGateOnFiles(createTarget('Pass', 'Pass'), 'target')
    expect([verdict, passed.length]).toEqual(['go', 2])
  })

  test('the sources.json of another invocation is read by itself', async () => {
    const files = createTarget('Pass', 'Pass')
    files['target/sources.json'] = createArtifact(
      'sources/v3',
      { results: [createRow(SOURCE, 'Error')] },
      'b'
    )
    expect(selectFields((await runGateOnFiles(files, 'target')).blockers, 'subject')).toEqual([
      ['raw.orders']
    ])
  })

  test('a truncated freshness.json blocks, even if only sources.json is named', async () => {
    const files = { ...createTarget('Pass', 'Pass'), 'target/freshness.json': '{"metadata":' }
    expect(getEvidenceBlockerNames(await runGateOnFiles(files, 'target/sources.json'))).toEqual([
      'unreadable'
    ])
  })

  test('a model that has freshness rules and no result blocks', async () => {
    const node = { config: { freshness: CRITERIA } }
    const manifest = createArtifact('manifest/v12', { nodes: { [MODEL]: node, 'model.shop.refunds': node } })
    const report = await runGateOnFiles(
      { ...createTarget('Pass', 'Pass'), 'target/manifest.json': manifest },
      'target'
    )
    expect(selectFields(report.blockers, 'message')).toEqual([
      [expect.stringMatching(/^There is no result for refunds,/)]
    ])
  })
})

describe('skipped tests', () => {
  const createSkippedTests = (count, on) =>
    Object.fromEntries(
      Array.from({ length: count }, (_, index) => [`test.shop.t${index}`, { status: 'skipped', on }])
    )

  test.each([
    ['reused', 1, []],
    ['reused', 12, []],
    ['success', 1, ['no checks']],
    ['skipped', 12, ['no checks']]
  ])('a %s model with %d of them gives %j', async (status, count, names) => {
    const report = await runGateOnFiles(
      createDbtArtifacts({ [MODEL]: { status }, ...createSkippedTests(count, MODEL) })
    )
    expect([getEvidenceBlockerNames(report), report.skipped.length]).toEqual([names, count])
  })

  test('one reused model does not excuse the skipped tests of another', async () => {
    const nodes = {
      [MODEL]: { status: 'reused' },
      'test.shop.reused': { status: 'skipped', on: MODEL },
      'model.shop.orders': { status: 'success' },
      ...createSkippedTests(12, 'model.shop.orders')
    }
    expect(getEvidenceBlockerNames(await runGateOnFiles(createDbtArtifacts(nodes)))).toEqual(['no checks'])
  })
})

test.each([
  ['@@,id,amount,total\r\n→ ,1 ,3→2   ,7\r\n', 'column amount'],
  ['@@,id,a,b\n->,1,3->2,7\n->,2,3,7->8\n...,...,...,...', 'columns a, b'],
  ['@@ ,id\n---,LEAK-1\n+++,LEAK-2\n+++,LEAK-3', '1 missing row; 2 unexpected rows'],
  [
    '\x1b[0;1m@@\x1b[0m\x1b[33m,\x1b[0mname\x1b[33m,\x1b[0mage\n→\x1b[33m,\x1b[0mLEAK, A\x1b[33m,\x1b[0m1→2',
    'column age'
  ],
  ['@@,name,age\n→,LEAK, A→B,1', undefined],
  ['LEAK-1', undefined]
])('the unit test diff %j is described as %j', (diff, description) =>
  expect(describeUnitTestDiff(`\n\nactual differs from expected:\n\n${diff}`)).toBe(description)
)
