import { describe, expect, test } from '@jest/globals'
import { createRepository, createShopTarget, createTest, getRelaxationNote } from '../support/pull-request.ts'
import { DAY, MINUTE, setUpActionNotifiers } from '../support/notifications.ts'
import { executeInProcess } from '../support/retry.ts'

const ONLY_NEW = { 'dq-gate.yml': 'only_new: true' }
const SCHEMA = ['models/schema.yml']
const OLD_ID = 'dbt.test.shop.not_null_orders_id.0123456789'
const NEW_ID = 'dbt.test.shop.id_is_set.0123456789'

const createTarget = (failures, fields) =>
  createShopTarget(createTest('not_null', 'orders', failures, fields))
const withArguments = (kwargs, name) => ({ name, test_metadata: { name: 'not_null', kwargs } })

async function createRedRepository(files = ONLY_NEW, fields = {}) {
  const repository = createRepository(files)
  await repository.runOnMain(createTarget(50, fields))
  return repository
}

describe('against the history', () => {
  test.each([
    [{ config: { where: '1 = 0' } }, 'where added'],
    [{ config: { limit: 0 } }, 'limit added'],
    [{ config: { error_if: '> 99', warn_if: '> 99' } }, 'error_if added, warn_if added'],
    [{ config: { fail_calc: '0' } }, 'fail_calc added'],
    [withArguments({ at_least: 0.1 }, 'not_null_orders_id_0_1'), 'arguments added']
  ])('a test that passes with %j is not fixed', async (fields, expected) => {
    const report = await (await createRedRepository()).runOnPullRequest(createTarget(0, fields), SCHEMA)
    expect([report.fixed, getRelaxationNote(report)]).toEqual([
      [],
      `1 check redefined (not_null on orders.id: ${expected}).`
    ])
  })

  test('a test that passes with its settings unchanged is fixed', async () => {
    const repository = await createRedRepository(ONLY_NEW, withArguments({ a: 1, b: 2 }))
    const defaults = { where: null, severity: 'ERROR', warn_if: '!= 0', fail_calc: 'count(*)' }
    const report = await repository.runOnPullRequest(
      createTarget(0, { ...withArguments({ b: 2, a: 1 }), config: defaults }),
      SCHEMA
    )
    expect([report.fixed.length, getRelaxationNote(report)]).toEqual([1, undefined])
  })

  test('a lowered severity is listed once', async () => {
    const report = await (
      await createRedRepository()
    ).runOnPullRequest(createTarget(0, { config: { severity: 'warn' } }), SCHEMA)
    expect([report.fixed, getRelaxationNote(report)]).toEqual([
      [],
      '1 severity lowered to warn (not_null on orders.id).'
    ])
  })

  test('an edited singular test is redefined', async () => {
    const createQuery = (checksum) => ({
      name: 'positive',
      type: undefined,
      file: 'tests/positive.sql',
      checksum: { checksum }
    })
    const repository = await createRedRepository(ONLY_NEW, createQuery('aa'))
    const report = await repository.runOnPullRequest(createTarget(0, createQuery('bb')), [
      'tests/positive.sql'
    ])
    expect([report.fixed, getRelaxationNote(report)]).toEqual([
      [],
      '1 check redefined (positive on orders.id: query changed).'
    ])
  })

  test('only_new does not compare the count of a narrower test, and no output has the filter', async () => {
    const { runOnPullRequest, runOnMain, cwd } = await createRedRepository()
    const target = createTarget(3, { config: { where: "key = 'LEAK-1'" } })
    const report = await runOnPullRequest(target, SCHEMA)
    expect(report.blockers[0].changes[0].why).toContain('with another definition (where added)')
    await runOnMain(target)
    expect(JSON.stringify(report) + cwd.read('state.json')).not.toContain('LEAK')
  })

  test('a filter that a variable changes is ignored on an unrelated pull request', async () => {
    const repository = await createRedRepository(ONLY_NEW, { config: { where: 'day = 1' } })
    const report = await repository.runOnPullRequest(createTarget(50, { config: { where: 'day = 2' } }), [
      'models/customers.sql'
    ])
    expect([report.verdict, getRelaxationNote(report)]).toEqual(['go', undefined])
  })
})

describe('with no history, against the base version of the file', () => {
  const createSchema = (...tests) => ({
    'models/schema.yml': { models: [{ name: 'orders', columns: [{ name: 'id', data_tests: tests }] }] }
  })
  const createRange = (settings) => ({ 'dbt_utils.accepted_range': settings })

  test.each([
    ['not_null', { not_null: { config: { where: '1 = 0' } } }, 'not_null on orders.id: where added'],
    [
      { not_null: { limit: 5 } },
      { not_null: { config: { limit: 1 } } },
      'not_null on orders.id: limit changed'
    ],
    [
      { not_null: { where: 'a' } },
      { not_null: { severity: 'warn' } },
      'not_null on orders.id: severity added, where removed'
    ],
    [
      createRange({ min_value: 1 }),
      createRange({ arguments: { min_value: 0 } }),
      'accepted_range on orders.id: arguments changed'
    ],
    [
      createRange({ min_value: 1, where: 'a' }),
      createRange({ name: 'b', arguments: { min_value: 1 }, config: { where: 'a' } }),
      undefined
    ]
  ])('%j to %j', async (baseTest, test, expected) => {
    const { runOnPullRequest } = createRepository(createSchema('unique', baseTest))
    const report = await runOnPullRequest({ ...createTarget(0), ...createSchema(test, 'unique') }, SCHEMA)
    expect(getRelaxationNote(report)).toBe(expected && `1 check redefined (${expected}).`)
  })

  test('a change that the history shows too is listed once', async () => {
    const repository = await createRedRepository(createSchema('not_null'))
    const config = { where: '1 = 0' }
    const report = await repository.runOnPullRequest(
      { ...createTarget(0, { config }), ...createSchema({ not_null: { config } }) },
      SCHEMA
    )
    expect(getRelaxationNote(report)).toBe('1 check redefined (not_null on orders.id: where added).')
  })
})

describe('a renamed test', () => {
  const RENAMED = { name: 'id_is_set' }
  const createRatchet = (check_id, max_failures = 50) => ({
    'dq-gate.ratchet.yml': [{ check_id, max_failures, until: '2999-01-01', reason: 'later' }]
  })

  test('keeps its history on the pull request and on main, and still blocks if it is worse', async () => {
    const { runOnMain, runOnPullRequest, cwd } = await createRedRepository()
    const report = await runOnPullRequest(createTarget(50, RENAMED), SCHEMA)
    expect([report.verdict, getRelaxationNote(report)]).toEqual(['go', undefined])
    expect((await runOnPullRequest(createTarget(51, RENAMED), SCHEMA)).blockers[0].history).toMatchObject({
      trend: 'worse',
      failures_before: 50
    })
    expect((await runOnMain(createTarget(50, RENAMED))).blockers[0].history.trend).toBe('same')
    expect([NEW_ID, OLD_ID].map((id) => cwd.read('state.json').includes(id))).toEqual([true, false])
  })

  test.each([
    [
      'the old test still exists',
      {
        ...createTest('not_null', 'orders', 0, { status: undefined }),
        ...createTest('not_null', 'orders', 50, RENAMED)
      }
    ],
    ['the column differs', createTest('not_null', 'orders', 50, { ...RENAMED, column_name: 'email' })],
    ['the model differs', createTest('not_null', 'revenue', 50, RENAMED)],
    ['the arguments differ', createTest('not_null', 'orders', 50, withArguments({ a: 1 }, 'id_is_set'))],
    [
      'two tests match',
      {
        ...createTest('not_null', 'orders', 50, RENAMED),
        ...createTest('not_null', 'orders', 50, { name: 'other' })
      }
    ]
  ])('is not tolerated if %s', async (_, nodes) => {
    const report = await (await createRedRepository()).runOnPullRequest(createShopTarget(nodes), SCHEMA)
    expect([report.verdict, report.ratcheted]).toEqual(['no-go', []])
  })

  test('keeps its incident and its ticket, which close when it passes', async () => {
    const inputs = { results: 'target/run_results.json', 'max-age': 'off' }
    const { runGate, github } = await setUpActionNotifiers('', inputs, executeInProcess)
    const runWithTests = async (offsetMs, failures, prefix) => {
      const files = createShopTarget({
        ...createTest('not_null', 'orders', failures, { name: `${prefix}_a` }),
        ...createTest('not_null', 'revenue', failures, {
          name: `${prefix}_b`,
          status: failures ? 'warn' : 'pass'
        })
      })
      const { slack, pages, tickets } = await runGate(2 * DAY + offsetMs, undefined, { files })
      return [slack, pages.map((page) => page.split(' ')[0]), tickets]
    }
    expect(await runWithTests(0, 5, 'old')).toEqual([['NO-GO'], ['page'], ['open']])
    expect(await runWithTests(MINUTE, 5, 'new')).toEqual([[], [], ['update']])
    expect(await runWithTests(2 * MINUTE, 0, 'new')).toEqual([['GO, recovered'], ['resolve'], ['close']])
    expect(github.issues).toHaveLength(1)
  })

  test('its ratchet entry prints the new id, and moving the entry lifts nothing', async () => {
    const { runOnPullRequest } = await createRedRepository(createRatchet(OLD_ID))
    expect((await runOnPullRequest(createTarget(50, RENAMED), SCHEMA)).notes).toEqual([
      `The check of the ratchet entry ${OLD_ID} (dq-gate.ratchet.yml:1) was renamed. Change its check_id to ${NEW_ID}`
    ])
    const changedPaths = [...SCHEMA, 'dq-gate.ratchet.yml']
    const moved = await runOnPullRequest(createRatchet(NEW_ID), changedPaths)
    expect([moved.verdict, getRelaxationNote(moved)]).toEqual(['go', 'the ratchet file changed.'])
    const raised = await runOnPullRequest(
      { ...createTarget(60, RENAMED), ...createRatchet(NEW_ID, 60) },
      changedPaths
    )
    expect(getRelaxationNote(raised)).toContain('1 check would block')
  })
})
