import { describe, expect, test } from '@jest/globals'
import { setUpNotifiers, DAY, getMessageLines, MINUTE, OWNERS } from '../support/notifications.ts'
import { KEYS } from '../support/fake-notifiers.ts'
import { readFixture, NOW } from '../support/fixtures.ts'

const ORDERS = 'NO-GO <!subteam^S0ORDERS>'
const NO_DELIVERIES = { slack: [], pages: [] }
const RECOVERED = { slack: ['GO, recovered'], pages: ['resolve orders'] }
const createRatchetFile = (id) => ({
  'dq-gate.ratchet.yml': `- { check_id: ${id}, max_failures: 12, until: 2027-03-01, reason: backfill }`
})

describe('message content', () => {
  test('Slack gets the rate reached and required, the failed rows, the reason and the owner', async () => {
    const { runGate, slack } = await setUpNotifiers(
      `${OWNERS}datasets: { orders: { require_pass_rate: 0.95 } }`
    )
    await runGate(0, {
      not_null: { status: 'fail', failures: 120, total: 1000, message: 'Emails are missing' }
    })
    expect(getMessageLines(slack.messages[0])).toEqual(
      expect.arrayContaining([
        'not_null on orders.email · failures: 120 of 1,000 · owner: @acme/orders\nEmails are missing',
        expect.stringContaining('88% of rows pass; required 95%')
      ])
    )
  })

  test('of 2,000 blockers, the new one is shown and the rest are counted', async () => {
    const { runGate, slack, pagerDuty } = await setUpNotifiers()
    const fail = { status: 'fail', message: '"<&'.repeat(500) }
    const many = Object.fromEntries(Array.from({ length: 1999 }, (_, index) => [`check${index}`, fail]))
    expect(await runGate(0, many)).toMatchObject({ slack: ['NO-GO'], pages: ['page default'] })
    await runGate(MINUTE, { ...many, zebra: { status: 'fail', failures: 1 } })
    expect(getMessageLines(slack.messages[1])[2]).toMatch(/^zebra/)
    expect(getMessageLines(slack.messages[1])).toContain(
      '1,990 more not shown; the JSON report has them all.'
    )
    expect(pagerDuty.incidents[0].payload.summary).toContain('1,999 blockers')
  })

  test('under fail-on: never a no-go is still sent, and says that it does not fail the job', async () => {
    const { runGate, slack } = await setUpNotifiers(`${OWNERS}fail_on: never`)
    expect(await runGate(0, { unique: 'fail' })).toMatchObject({ exitCode: 0, pages: ['page orders'] })
    expect(getMessageLines(slack.messages[0])).toContain(
      'This does not fail the job, because fail-on is never.'
    )
  })
})

describe('recipients', () => {
  test('owners that the policy does not map are not mentioned, and share one incident', async () => {
    const { runGate } = await setUpNotifiers()
    const inherited = { status: 'fail', owner: 'constructor' }
    expect(await runGate(0, { in_range: 'fail', steady: 'fail', inherited })).toMatchObject({
      slack: ['NO-GO'],
      pages: ['page default']
    })
  })

  test('a check with two owners reaches both, whatever their letter case', async () => {
    const { runGate } = await setUpNotifiers()
    expect(
      await runGate(0, { unique: { status: 'fail', owner: '@Acme/Orders, @acme/finance' } })
    ).toMatchObject({
      slack: [`${ORDERS} <@U0FINANCE>`],
      pages: ['page finance', 'page orders']
    })
  })

  test('a new owner is notified immediately, and both incidents resolve on the pass', async () => {
    const { runGate } = await setUpNotifiers()
    await runGate(0, { unique: 'fail' })
    expect(await runGate(MINUTE, { unique: { status: 'fail', owner: '@acme/finance' } })).toMatchObject({
      slack: ['NO-GO <@U0FINANCE>'],
      pages: ['page finance']
    })
    expect((await runGate(DAY, { unique: 'pass' })).pages).toEqual(['resolve finance', 'resolve orders'])
  })

  test('an owner whose key is missing is paged through the default key, and resolved through it', async () => {
    const { runGate } = await setUpNotifiers()
    expect(await runGate(0, { unique: 'fail' }, { env: {} })).toMatchObject({
      pages: ['page default'],
      warnings: ['@acme/orders is paged through pagerduty-key, as the variable PD_ORDERS is not set.']
    })
    expect((await runGate(DAY, { unique: 'pass' })).pages).toEqual(['resolve default'])
  })

  test("an owner's own key is enough", async () => {
    const { runGate } = await setUpNotifiers(OWNERS, {
      notifierOptions: { 'slack-webhook': '', 'pagerduty-key': '' }
    })
    expect(await runGate(0, { unique: 'fail', in_range: 'fail' })).toMatchObject({
      slack: [],
      pages: ['page orders'],
      warnings: []
    })
  })

  test.each([
    ['slack', 'https://hooks.example.com/services/s3cret', 'U0123456789'],
    ['pagerduty_key_env', KEYS.orders, 'PD_ORDERS']
  ])('a secret pasted into %s is rejected without being quoted', async (key, secret, example) => {
    const { runGate, slack } = await setUpNotifiers(`owners:\n  team: { ${key}: "${secret}" }`)
    const { report, exitCode } = await runGate(0, {})
    expect([exitCode, report.blockers[0].message]).toEqual([2, expect.stringContaining(example)])
    expect(JSON.stringify([report, slack.messages])).not.toContain('s3cret')
  })
})

describe('the throttle', () => {
  test('suppresses repeats for the alerts.throttle interval, but never a new blocker', async () => {
    const { runGate } = await setUpNotifiers(`${OWNERS}alerts: { throttle: 1d }`)
    const both = { unique: 'fail', not_null: 'fail' }
    await runGate(0, { unique: 'fail' })
    expect(await runGate(DAY - 1, { unique: 'fail' })).toMatchObject(NO_DELIVERIES)
    expect(await runGate(DAY - 1, both)).toMatchObject({ slack: [ORDERS], pages: ['repeat orders'] })
    expect(await runGate(2 * DAY - 2, both)).toMatchObject(NO_DELIVERIES)
    expect(await runGate(2 * DAY - 1, both)).toMatchObject({ slack: [ORDERS], pages: ['repeat orders'] })
  })

  test('a check that passes and fails again is new', async () => {
    const { runGate } = await setUpNotifiers()
    await runGate(0, { unique: 'fail', balanced: 'fail' })
    expect(await runGate(MINUTE, { unique: 'fail', balanced: 'pass' })).toMatchObject({ slack: [] })
    const repeatedFailure = await runGate(2 * MINUTE, { unique: 'fail', balanced: 'fail' })
    expect([repeatedFailure.slack.length, repeatedFailure.pages]).toEqual([1, ['page finance']])
  })

  test('a delivery time in the future suppresses nothing', async () => {
    const { runGate } = await setUpNotifiers()
    await runGate(300 * DAY, { unique: 'fail' })
    expect((await runGate(0, { unique: 'fail' })).slack).toEqual([ORDERS])
  })

  test('warnings reach Slack only if events says so, and never page', async () => {
    expect(await (await setUpNotifiers()).runGate(0, { unique: 'warn' })).toMatchObject(NO_DELIVERIES)
    const { runGate } = await setUpNotifiers(`${OWNERS}alerts: { events: [no-go, warning] }`)
    expect(await runGate(0, { unique: 'warn' })).toMatchObject({
      slack: ['GO <!subteam^S0ORDERS>'],
      pages: []
    })
    expect(await runGate(MINUTE, { unique: 'warn' })).toMatchObject(NO_DELIVERIES)
    expect(await runGate(2 * MINUTE, { unique: 'fail' })).toMatchObject({
      slack: [ORDERS],
      pages: ['page orders']
    })
    expect(await runGate(3 * MINUTE, { unique: 'pass' })).toMatchObject(RECOVERED)
  })
})

describe('only an observed pass resolves', () => {
  test.each([
    ['is absent', {}, {}],
    ['is skipped', { unique: 'skipped' }, {}],
    ['passes in a step that failed', { unique: 'pass' }, { options: { results: 'checks.json: failure' } }]
  ])('not a check that %s', async (_, checks, options) => {
    const { runGate } = await setUpNotifiers()
    await runGate(0, { unique: 'fail' })
    const { slack, pages, notes } = await runGate(DAY, checks, options)
    expect([...slack, ...pages].filter((delivery) => /^GO|resolve/.test(delivery))).toEqual([])
    expect(notes).toContain(
      'The PagerDuty incident for @acme/orders stays open until 1 check passes: unique.'
    )
    expect((await runGate(2 * DAY, { unique: 'pass' })).pages).toContain('resolve orders')
  })

  test('not results from before the failure', async () => {
    const { runGate, cwd } = await setUpNotifiers('', { options: { results: 'gx.json', 'max-age': 'off' } })
    const runWithResultDate = (day, success) => {
      const document = JSON.parse(readFixture('gx/suite.json'))
      document.meta = { run_id: { run_time: `2027-01-0${day}T00:00:00Z` } }
      document.results = [{ ...document.results.find((result) => result.success), success }]
      cwd.write({ 'gx.json': { ...document, success, statistics: undefined } })
      return runGate(0, undefined, { context: { now: NOW } })
    }
    expect((await runWithResultDate(3, false)).pages).toEqual(['page default'])
    expect(await runWithResultDate(2, true)).toMatchObject({ exitCode: 0, ...NO_DELIVERIES })
    expect((await runWithResultDate(4, true)).pages).toEqual(['resolve default'])
  })

  test.each([
    ['ratcheted', createRatchetFile('unique'), {}],
    [
      'overridden',
      { 'dq-gate.yml': `${OWNERS}overridable: all` },
      { options: { 'override-reason': 'known' } }
    ]
  ])(
    'a blocker that is %s is reported once as still failing, and no longer pages',
    async (_, files, options) => {
      const { runGate, cwd, slack } = await setUpNotifiers()
      await runGate(0, { unique: 'fail' })
      cwd.write(files)
      expect(await runGate(MINUTE, { unique: 'fail' }, options)).toMatchObject({ slack: ['GO'], pages: [] })
      expect(getMessageLines(slack.messages[1])).toContain('*Still failing, but tolerated: 1*')
      expect(await runGate(DAY, { unique: 'fail' }, options)).toMatchObject(NO_DELIVERIES)
      expect(await runGate(2 * DAY, { unique: 'pass' })).toMatchObject(RECOVERED)
    }
  )

  test("a pending incident does not suppress its owner's next page", async () => {
    const { runGate, cwd } = await setUpNotifiers()
    await runGate(0, { unique: 'fail' })
    cwd.write(createRatchetFile('unique'))
    await runGate(DAY, { unique: 'fail' })
    expect((await runGate(2 * DAY, { unique: 'fail', not_null: 'fail' })).pages).toEqual(['page orders'])
    expect((await runGate(3 * DAY, { unique: 'fail', not_null: 'pass' })).pages).toEqual(['resolve orders'])
  })

  test('a deleted check expires after 14 days, with no recovery message', async () => {
    const { runGate, cwd } = await setUpNotifiers()
    await runGate(0, { unique: 'fail' })
    expect(await runGate(15 * DAY, {})).toMatchObject({ ...NO_DELIVERIES, notes: [] })
    expect(JSON.parse(cwd.read('state.json')).alerts).toEqual({ incidents: [] })
  })

  test('evidence blockers share one incident, which resolves when none is left', async () => {
    const { runGate } = await setUpNotifiers()
    const withResults = (results) => ({ options: { results } })
    expect(await runGate(0, {}, withResults('missing.json'))).toMatchObject({
      exitCode: 2,
      pages: ['page default']
    })
    expect(await runGate(MINUTE, {}, withResults('checks.json: cancelled'))).toMatchObject({
      slack: ['NO-GO'],
      pages: ['repeat default']
    })
    expect(await runGate(2 * MINUTE, {})).toMatchObject({
      slack: ['GO, recovered'],
      pages: ['resolve default']
    })
  })

  test('with no history, every no-go is sent to the same incident, and nothing is resolved', async () => {
    const { runGate } = await setUpNotifiers(OWNERS, { options: { state: '' } })
    expect(await runGate(0, { unique: 'fail' })).toMatchObject({
      slack: [ORDERS],
      pages: ['page orders'],
      notes: ['This run saves no history, so no later run can resolve its PagerDuty incidents.']
    })
    expect(await runGate(1, { unique: 'fail' })).toMatchObject({ slack: [ORDERS], pages: ['repeat orders'] })
    expect(await runGate(2, { unique: 'pass' })).toMatchObject(NO_DELIVERIES)
  })

  test("two concurrent runs keep each other's incidents", async () => {
    const { runGate, cwd, pagerDuty } = await setUpNotifiers()
    cwd.write({ 'other.json': [{ check_id: 'balanced', status: 'fail', owner: '@acme/finance' }] })
    await Promise.all([
      runGate(0, { unique: 'fail' }),
      runGate(0, undefined, { options: { results: 'other.json' } })
    ])
    await runGate(DAY, { unique: 'pass', balanced: 'pass' })
    expect(pagerDuty.incidents.map(({ isOpen }) => isOpen)).toEqual([false, false])
  })
})
