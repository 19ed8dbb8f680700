import { describe, expect, test } from '@jest/globals'
import { editFixture, runGateOnFiles } from '../support/fixtures.ts'

const VOLUME_CHECK = {
  'volume.json': [{ check_id: 'rows', subject: 'orders', status: 'pass', kind: 'volume' }]
}
const LENIENT_POLICY = { 'dq-gate.yml': { rules: [{ match: { engine: 'dbt' }, severity: 'warn' }] } }

/** The additional files, `results` and options of the merging job, in the order of the table's columns. */
const MERGE_SETUPS = [
  [{}, 'report.json', {}],
  [{}, 'report.json', { 'allow-empty': 'true' }],
  [VOLUME_CHECK, 'report.json\nvolume.json', {}],
  [LENIENT_POLICY, 'report.json', {}]
]

/** For each setup, the distinct blocker names from a merge by the version that wrote the report, or `go`. */
const EXPECTED_BLOCKERS = [
  ['custom zero total', 'zero rows', 'go', 'go', 'zero rows'],
  ['dbt zero row count', 'zero rows', 'go', 'go', 'zero rows'],
  ['dbt --empty', 'zero rows', 'zero rows', 'zero rows', 'zero rows'],
  ['dbt --empty with zero row count', 'zero rows', 'zero rows', 'zero rows', 'zero rows'],
  ['empty data file', 'zero rows', 'zero rows', 'zero rows', 'zero rows'],
  ['dbt skipped tests', 'not_null', 'not_null', 'not_null', 'tests never ran'],
  [
    'invalid record',
    'invalid record, zero rows',
    'invalid record',
    'invalid record',
    'invalid record, zero rows'
  ],
  ['passing checks', 'go', 'go', 'go', 'go']
]

const STORED_REPORTS = editFixture('merge/v1-reports.json')

describe.each([
  ['as stored', (message) => message],
  ['reworded', () => 'A different message.'],
  ['removed', () => undefined],
  [
    'replaced with the message of a recomputed blocker',
    () => STORED_REPORTS['custom zero total'].blockers[0].message
  ]
])('a version 1 report with its messages %s', (_, rewriteMessage) => {
  test.each(EXPECTED_BLOCKERS)('merges with the same verdict: %s', async (name, ...expected) => {
    const report = JSON.stringify(STORED_REPORTS[name], (key, value) =>
      key === 'message' ? rewriteMessage(value) : value
    )
    const actual = []
    for (const [files, results, options] of MERGE_SETUPS) {
      const { verdict, blockers } = await runGateOnFiles(
        { 'report.json': report, 'dq-gate.yml': '{}', ...files },
        results,
        {
          'max-age': 'off',
          now: Date.parse('2027-01-07T00:00:00Z'),
          ...options
        }
      )
      actual.push(
        verdict === 'go' ? verdict : [...new Set(blockers.map((blocker) => blocker.name))].sort().join(', ')
      )
    }
    expect(actual).toEqual(expected)
  })
})

test('a stored blocker with an unknown code is kept', async () => {
  const report = structuredClone(STORED_REPORTS['custom zero total'])
  report.blockers[0].name = 'future code'
  const { blockers } = await runGateOnFiles({ 'report.json': report }, 'report.json: allow-empty')
  expect(blockers).toMatchObject([{ check_id: 'gate.future_code.checks.json', kind: 'evidence' }])
})
