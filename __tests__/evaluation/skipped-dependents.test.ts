import { expect, test } from '@jest/globals'
import { createDbtArtifacts, createFailedTest } from '../support/dbt-project.ts'
import { runGateOnFiles } from '../support/fixtures.ts'
import { getMessages } from '../support/policy.ts'

const SEPARATELY = 'run "dbt run" and then "dbt test" instead of "dbt build".'
const LENIENT = { rules: [{ match: { dataset: 'stg' }, severity: 'warn' }] }

const createStagingFailure = (column, fields) =>
  createFailedTest(`not_null_stg_${column}`, 'not_null', 'stg', column, fields)
const STG = { 'model.shop.stg': { status: 'success' } }
const SKIPPED_MART = {
  'model.shop.mart': { status: 'skipped', on: 'model.shop.stg' },
  ...createFailedTest('unique_mart_id', 'unique', 'mart', 'id', { status: 'skipped', failures: undefined })
}
const OTHER_BLOCKER = {
  'model.shop.other': { status: 'success' },
  ...createFailedTest('unique_other_id', 'unique', 'other', 'id')
}

async function getSkipMessages(nodes, policy = LENIENT) {
  const { blockers } = await runGateOnFiles(
    { ...createDbtArtifacts({ ...STG, ...nodes }), 'dq-gate.yml': policy },
    'target'
  )
  return getMessages(blockers.filter(({ name }) => name === 'tests never ran'))
}

test('tests skipped after tolerated failures block, and the message gives each error_if', async () => {
  expect(
    await getSkipMessages({
      ...createStagingFailure('b', { failures: 7 }),
      ...createStagingFailure('a'),
      ...SKIPPED_MART
    })
  ).toEqual([
    '1 test never ran: dbt skipped them because of not_null on stg.a, not_null on stg.b, which no longer blocks. ' +
      `Set error_if: ">1" in the config of not_null on stg.a, error_if: ">7" in the config of not_null on stg.b, or ${SEPARATELY}`
  ])
})

test.each([
  [
    'a crash',
    createStagingFailure('b', { status: 'error', failures: undefined }),
    `Fix the error, or ${SEPARATELY}`
  ],
  [
    'a failure with no count',
    createStagingFailure('b', { failures: undefined }),
    `To run them, ${SEPARATELY}`
  ],
  [
    'a unit test',
    { 'unit_test.shop.stg.rounds': { status: 'fail', failures: 1, on: 'model.shop.stg' } },
    `To run them, ${SEPARATELY}`
  ]
])('error_if is not offered for %s', async (_, nodes, fix) => {
  const policy = { rules: [{ match: {}, severity: 'warn' }] }
  const [message] = await getSkipMessages({ ...createStagingFailure('a'), ...nodes, ...SKIPPED_MART }, policy)
  expect(message.split('no longer blocks. ')[1]).toBe(fix)
})

test('a skip counts though the lineage does not show its cause, if nothing else blocks', async () => {
  const unlinked = { ...createStagingFailure('a'), ...SKIPPED_MART, 'model.shop.mart': { status: 'skipped' } }
  expect(await getSkipMessages(unlinked)).toHaveLength(1)
  expect(await getSkipMessages({ ...unlinked, ...OTHER_BLOCKER })).toEqual([])
})

test.each([
  ['a tolerated failure with nothing skipped', createStagingFailure('a')],
  [
    'a skip with no failure',
    { ...createStagingFailure('a', { status: 'pass', failures: 0 }), ...SKIPPED_MART }
  ]
])('%s does not block', async (_, nodes) => {
  expect(await getSkipMessages(nodes)).toEqual([])
})

test('a skipped check and a tolerated failure do not block if the engine continues after failures', async () => {
  const checks = [
    { check_id: 'a', status: 'fail', severity: 'warn' },
    { check_id: 'b', status: 'skipped' }
  ]
  expect((await runGateOnFiles({ 'out.json': checks })).verdict).toBe('go')
})
