import { readdirSync, rmSync } from 'node:fs'
import { expect, test } from '@jest/globals'
import { DAY, OWNERS, setUpActionNotifiers, setUpNotifiers } from '../support/notifications.ts'
import { executeInProcess } from '../support/retry.ts'

const PASSING = { unique: 'pass', balanced: 'pass' }
const FAILING = { unique: 'fail', balanced: 'pass' }
const listOpenServices = ({ incidents }) =>
  incidents.filter(({ isOpen }) => isOpen).map(({ service }) => service)

/** Opens an incident for orders while the state file is corrupt, and then restores the file. */
async function openUnrecordedIncident() {
  const services = await setUpNotifiers()
  const { runGate, cwd } = services
  await runGate(0, PASSING)
  const state = cwd.read('state.json')
  cwd.write({ 'state.json': state.slice(0, 20) })
  expect((await runGate(DAY, FAILING)).pages).toEqual(['page orders'])
  cwd.write({ 'state.json': state })
  return services
}

test.each([
  ['restored', () => undefined],
  ['deleted', (cwd) => rmSync(cwd.path('state.json'))]
])(
  'an incident from a run with a corrupt state file is resolved once the file is %s',
  async (_, changeState) => {
    const { runGate, pagerDuty, cwd } = await openUnrecordedIncident()
    changeState(cwd)
    await runGate(2 * DAY, PASSING)
    expect(listOpenServices(pagerDuty)).toEqual([])
    expect((await runGate(3 * DAY, PASSING)).pages).toEqual([])
    expect(readdirSync(cwd.dir).filter((name) => name.startsWith('state'))).toEqual(['state.json'])
  }
)

test.each([
  ['still fails', FAILING, {}],
  ['is skipped', { ...PASSING, unique: 'skipped' }, {}],
  ['only warns', { ...PASSING, unique: 'warn' }, {}],
  ['has no results', PASSING, { options: { results: 'missing.json' } }]
])('it stays open while its check %s, and is resolved when it passes', async (_, checks, overrides) => {
  const { runGate, pagerDuty } = await openUnrecordedIncident()
  await runGate(2 * DAY, checks, overrides)
  expect(listOpenServices(pagerDuty).filter((service) => service !== 'default')).toEqual(['orders'])
  await runGate(3 * DAY, PASSING)
  expect(listOpenServices(pagerDuty)).toEqual([])
})

test('an assumed incident does not suppress a page', async () => {
  const { runGate, pagerDuty } = await openUnrecordedIncident()
  await runGate(2 * DAY, { unique: 'pass', balanced: 'skipped' })
  expect((await runGate(2 * DAY + 1, { unique: 'pass', balanced: 'fail' })).pages).toEqual(['page finance'])
  await runGate(3 * DAY, PASSING)
  expect(listOpenServices(pagerDuty)).toEqual([])
})

test.each([
  ['fetch', '* /repos/*'],
  ['upload', 'POST /twirp/*']
])('an incident from a run that could not %s the history artifact is resolved', async (_, pattern) => {
  const { runGate, github, pagerDuty } = await setUpActionNotifiers(
    OWNERS,
    { tickets: false },
    executeInProcess
  )
  expect((await runGate(0, PASSING)).pages).toEqual([])
  github.fail(pattern, { status: 403, body: { message: 'Forbidden', msg: 'Forbidden' } })
  expect((await runGate(DAY, FAILING)).pages).toEqual(['page orders'])
  github.clearFailures()
  await runGate(2 * DAY, PASSING)
  expect(listOpenServices(pagerDuty)).toEqual([])
  expect((await runGate(3 * DAY, PASSING)).pages).toEqual([])
})

test.each([
  ['check', FAILING, {}],
  ['evidence', PASSING, { results: 'missing.json' }]
])(
  "a go does not resolve the incident of another job's %s blocker in the same attempt",
  async (_, checks, options) => {
    for (const laterRun of [{ runId: 1, isRerun: true }, { runId: 2 }]) {
      const { runGate, pagerDuty } = await setUpNotifiers()
      await runGate(0, checks, { options, context: { runId: 1 } })
      expect(await runGate(1, PASSING, { context: { runId: 1 } })).toMatchObject({ slack: [], pages: [] })
      expect((await runGate(2, PASSING, { context: laterRun })).slack).toEqual(['GO, recovered'])
      expect(pagerDuty.incidents).toMatchObject([{ isOpen: false }])
    }
  }
)
