import { describe, expect, test } from '@jest/globals'
import { runCli } from '../support/entry-points.ts'
import { editFixture } from '../support/fixtures.ts'
import { createProject, getCheckIds, PULL_REQUEST } from '../support/history.ts'
import { DAY, setUpNotifiers } from '../support/notifications.ts'

const createPanderaPass = (subject, total = 4) => ({
  checks: [{ check_id: `pandera.${subject}`, subject, status: 'pass', total }]
})

const editFrictionlessTask = (name, edit) =>
  editFixture(`frictionless/${name}.json`, ({ tasks: [, task] }) => {
    edit(task)
    task.stats.errors = task.errors.length
  })

describe.each([
  [
    'pandera',
    {
      failure: editFixture('pandera/values.json'),
      pass: createPanderaPass('orders'),
      partialFix: editFixture('pandera/values.json', (message) => delete message.SCHEMA),
      inconclusiveResults: [
        createPanderaPass('customers'),
        createPanderaPass('orders', 0),
        editFixture('pandera/structure.json', (message) => delete message.DATA),
        editFixture('pandera/structure.json', (message) => delete message.SCHEMA),
        { checks: [{ check_id: 'loaded', subject: 'orders', status: 'pass' }] }
      ]
    },
    'pandera.orders.email.not_nullable'
  ],
  [
    'Frictionless',
    {
      failure: editFixture('frictionless/fail.json'),
      pass: editFixture('frictionless/pass.json'),
      partialFix: editFrictionlessTask('fail', (task) => task.errors.shift()),
      inconclusiveResults: [
        editFrictionlessTask('pass', (task) => (task.name = 'orders.eu')),
        editFrictionlessTask('pass', (task) => delete task.stats.rows),
        editFrictionlessTask('pass', (task) => (task.type = 'file')),
        editFrictionlessTask('error-limit', (task) => task.errors.shift()),
        editFrictionlessTask('pass', (task) => task.errors.push({ type: 'scheme-error', tags: [] }))
      ]
    },
    'frictionless.orders.email.required'
  ]
])('%s', (_, { failure, pass, partialFix, inconclusiveResults }, emailCheckId) => {
  test('a pass clears the failures of its dataset once, and a later failure is new', async () => {
    const { evaluateResult } = createProject()
    const { blockers } = await evaluateResult(0, failure)
    const report = await evaluateResult(1, pass)
    expect([report.verdict, getCheckIds(report.fixed).sort()]).toEqual(['go', getCheckIds(blockers).sort()])
    expect((await evaluateResult(2, pass)).fixed).toEqual([])
    expect((await evaluateResult(3, failure)).blockers[0].history).toMatchObject({
      trend: 'new',
      recent: 'fpf'
    })
  })

  test('a run with other failures clears the one that it does not list', async () => {
    const { evaluateResult } = createProject()
    await evaluateResult(0, failure)
    expect(getCheckIds((await evaluateResult(1, partialFix)).fixed)).toEqual([emailCheckId])
  })

  test.each(inconclusiveResults)('inconclusive result %# clears nothing', async (result) => {
    const { evaluateResult } = createProject()
    await evaluateResult(0, failure)
    expect((await evaluateResult(1, result)).fixed).toEqual([])
  })

  test('a pull request that fixes the failures is not reported as removing checks', async () => {
    const { evaluateResult } = createProject()
    await evaluateResult(0, failure)
    const report = await evaluateResult(1, pass, PULL_REQUEST)
    expect([report.verdict, report.relaxation_notes ?? []]).toEqual(['go', []])
  })

  test("a pass in another job's report clears the failures", async () => {
    const { evaluateResult } = createProject()
    await evaluateResult(0, failure)
    const { cwd } = await runCli(['check', 'pass.json', '--json', 'report.json'], {
      files: { 'pass.json': pass }
    })
    const report = await evaluateResult(1, JSON.parse(cwd.read('report.json')), { 'max-age': 'off' })
    expect(getCheckIds(report.fixed)).toContain(emailCheckId)
  })

  test('a pass resolves the incident and sends the recovery message', async () => {
    const { cwd, runGate } = await setUpNotifiers()
    cwd.write({ 'checks.json': failure })
    expect(await runGate(0)).toMatchObject({ slack: ['NO-GO'], pages: ['page default'] })
    cwd.write({ 'checks.json': pass })
    expect(await runGate(DAY)).toMatchObject({ slack: ['GO, recovered'], pages: ['resolve default'] })
  })

  test('ratchet --tighten removes the entry of a fixed check, and keeps that of another dataset', async () => {
    const otherCheckId = emailCheckId.replace('orders', 'returns')
    const ratchet = [emailCheckId, otherCheckId]
      .map((id) => `- { check_id: ${id}, max_failures: 1, until: 2099-01-01, reason: Known }\n`)
      .join('')
    const files = { 'pass.json': pass, 'dq-gate.ratchet.yml': ratchet }
    const { cwd } = await runCli(['ratchet', 'pass.json', '--tighten'], { files })
    expect(cwd.read('dq-gate.ratchet.yml').match(/(?<=check_id: )[\w.]+/g)).toEqual([otherCheckId])
  })
})

test('the loss of most datasets is drift, and the fix of most tolerated failures is not', async () => {
  const createPasses = (...names) => ({ checks: names.flatMap((name) => createPanderaPass(name).checks) })
  const { evaluateResult } = createProject('rules: [{ match: { engine: pandera }, severity: warn }]')
  expect((await evaluateResult(0, editFixture('pandera/values.json'))).verdict).toBe('go')
  expect((await evaluateResult(1, createPasses('orders'))).verdict).toBe('go')
  await evaluateResult(2, createPasses('orders', 'customers', 'payments'))
  expect((await evaluateResult(3, createPasses('orders'))).blockers).toMatchObject([
    { name: 'removed_checks' }
  ])
})
