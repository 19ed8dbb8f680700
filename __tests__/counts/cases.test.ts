import { expect, test } from '@jest/globals'
import { createJunitResult } from '../support/engine-counts.ts'
import { runGateOnFiles } from '../support/fixtures.ts'
import { createProject, PULL_REQUEST } from '../support/history.ts'

const ONLY_NEW = { 'dq-gate.yml': 'only_new: true' }
const UNIDENTIFIED = /does not identify the failing cases\. Run the gate there, set only_new or shard/
const getOutcome = ({ verdict, blockers }) => [verdict, ...blockers.map(({ changes }) => changes[0].why)]

const createGroupScan = (failingGroup) => ({
  definitionName: 'scan',
  hasErrors: false,
  hasFailures: true,
  hasWarnings: false,
  metrics: [],
  logs: [],
  checks: ['DE', 'FR'].map((group) => ({
    name: `Has rows [${group}]`,
    group: { name: 'Has rows' },
    definition: 'checks for orders:\n  missing_count(id) = 0',
    table: 'orders',
    outcome: group === failingGroup ? 'fail' : 'pass',
    diagnostics: { value: group === failingGroup ? 3 : 0 }
  }))
})

test('under only_new, another failing Soda group is a new failure', async () => {
  const { evaluateResult, cwd } = createProject('only_new: true')
  await evaluateResult(0, createGroupScan('DE'))
  const compareGroup = async (group) =>
    getOutcome(await evaluateResult(0.5, createGroupScan(group), PULL_REQUEST))
  expect(await compareGroup('DE')).toEqual(['go'])
  expect(await compareGroup('FR')).toEqual(['no-go', expect.stringMatching(/^A case fails that does not/)])

  cwd.write({ 'state.json': { ...JSON.parse(cwd.read('state.json')), counts: undefined } })
  expect(await compareGroup('FR')).toEqual(['no-go', expect.stringMatching(UNIDENTIFIED)])
  await evaluateResult(0.25, createGroupScan('DE'))
  expect(await compareGroup('DE')).toEqual(['go'])
})

const CASES = createJunitResult({ 'test_pin[4711]': true })

test.each([
  [{}, {}, false],
  [ONLY_NEW, {}, true],
  [{}, { shard: '1/1' }, true],
  [{}, { 'show-values': 'true' }, true]
])('with the files %j and the options %j, a report has the digest: %s', async (files, options, hasDigest) => {
  const report = await runGateOnFiles({ ...CASES, ...files }, 'out.xml', options)
  expect(report.blockers[0].case).toMatch(hasDigest ? /^[0-9a-f]{4}$/ : /^unidentified$/)

  // The history has the digest although the policy of the base branch lacks only_new.
  const { evaluateFiles } = createProject()
  await evaluateFiles(0, CASES)
  const merged = await evaluateFiles(
    2,
    { 'report.json': report, ...ONLY_NEW },
    { ...PULL_REQUEST, 'max-age': 'off' }
  )
  expect(getOutcome(merged)).toEqual(hasDigest ? ['go'] : ['no-go', expect.stringMatching(UNIDENTIFIED)])
})
