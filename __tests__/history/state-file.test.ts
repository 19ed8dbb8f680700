import { readdirSync, symlinkSync, utimesSync } from 'node:fs'
import { expect, test } from '@jest/globals'
import { decodeHistory } from '../../src/history/codec.ts'
import {
  getRowCounts,
  HISTORY_CORRUPTIONS,
  getVerdictLevel,
  createOrdersResult,
  createProject,
  ROW_POLICY
} from '../support/history.ts'
import { runCli, spawnCli } from '../support/entry-points.ts'
import { createWorkspace } from '../support/workspace.ts'

const STATE_PATH = 'results/state.json'
const KILL_PRELOAD = `--import=${new URL('../support/killer.js', import.meta.url)}`

test('a process killed at any write step leaves the old or the new history, and the next run succeeds', async () => {
  const args = ['check', 'results', '--state', STATE_PATH]
  const initialWorkspace = createWorkspace({ 'results/out.json': createOrdersResult(1000) })
  await runCli(args, { cwd: initialWorkspace })
  const storedSeries = new Set()
  for (let step = 1; ; step++) {
    const cwd = createWorkspace({
      [STATE_PATH]: initialWorkspace.read(STATE_PATH),
      'results/out.json': createOrdersResult(1001)
    })
    const { code } = await spawnCli(args, { cwd, env: { NODE_OPTIONS: KILL_PRELOAD, KILL_AT: String(step) } })
    if (code === 0) break
    expect(code).toBeNull()
    storedSeries.add(getRowCounts(decodeHistory(cwd.read(STATE_PATH))).join())

    // Backdate the lock of the killed process, so that the next run treats it as stale immediately.
    if (cwd.has(`${STATE_PATH}.dq-gate-tmp`)) utimesSync(cwd.path(`${STATE_PATH}.dq-gate-tmp`), 1, 1)
    expect((await runCli(args, { cwd })).code).toBe(0)
    expect(getRowCounts(decodeHistory(cwd.read(STATE_PATH)))).toEqual([1000, 1001])
    expect(readdirSync(cwd.path('results'))).toEqual(['out.json', 'state.json'])
  }
  expect([...storedSeries]).toEqual(['1000', '1000,1001'])
})

test('concurrent processes with one state file lose no update', async () => {
  const names = ['a', 'b', 'c', 'd', 'e', 'f']
  const createResult = (name) => ({
    checks: [{ check_id: name, status: 'warn' }],
    datasets: [{ name, rows: 5 }]
  })
  const cwd = createWorkspace(Object.fromEntries(names.map((name) => [`${name}.json`, createResult(name)])))
  await Promise.all(names.map((name) => spawnCli(['check', `${name}.json`, '--state', STATE_PATH], { cwd })))
  const { checks, datasets } = decodeHistory(cwd.read(STATE_PATH))
  expect([[...checks.keys()].sort(), [...datasets.keys()].sort()]).toEqual([names, names])
})

test('two runs that loaded the same history both update it', async () => {
  const { evaluateFiles, evaluateResult, readHistory } = createProject()
  await evaluateResult(0, createOrdersResult(1000))
  await Promise.all([
    evaluateFiles(1, { 'a.json': createOrdersResult(1001) }),
    evaluateFiles(1, { 'b.json': createOrdersResult(1002) })
  ])
  expect(getRowCounts(readHistory()).sort()).toEqual([1000, 1001, 1002])
})

test.each(HISTORY_CORRUPTIONS)(
  'a history that is %s blocks if it is needed, and is never overwritten',
  async (_, corruptText, expectedMessage) => {
    const { evaluateResult, cwd } = createProject(ROW_POLICY)
    await evaluateResult(0, createOrdersResult(1000))
    const corruptedText = corruptText(cwd.read('state.json'))
    cwd.write({ 'state.json': corruptedText })
    const message = expect.stringMatching(`state.json .*${expectedMessage}.*reset the history`)
    expect(await evaluateResult(1, createOrdersResult(1000))).toMatchObject({
      exitCode: 2,
      blockers: [{ message }]
    })
    await evaluateResult(2, createOrdersResult(1000), { 'fail-on': 'never' })
    cwd.write({ 'dq-gate.yml': '' })
    expect(await evaluateResult(3, createOrdersResult(1000))).toMatchObject({ exitCode: 0, notes: [message] })
    expect(cwd.read('state.json')).toBe(corruptedText)
  }
)

test('a directory as "state" is rejected without advice to delete it', async () => {
  const { evaluateFiles } = createProject(ROW_POLICY, 'results')
  expect((await evaluateFiles(0, { 'results/out.json': createOrdersResult(1000) })).blockers).toMatchObject([
    { message: '"state" is results, which is not a file. Expected a file path, such as history.json.' }
  ])
})

test('a history that an editor saved with a BOM and CRLF is read', async () => {
  const { evaluateResult, cwd } = createProject(ROW_POLICY)
  await evaluateResult(0, createOrdersResult(1000))
  const indentedJson = JSON.stringify(JSON.parse(cwd.read('state.json')), null, 2)
  cwd.write({ 'state.json': `\ufeff${indentedJson.replaceAll('\n', '\r\n')}` })
  expect((await evaluateResult(1, createOrdersResult(500))).blockers).toMatchObject([{ kind: 'drift' }])
})

test.each(['results', 'results/*.json'])(
  'a history matched by the results entry %s is ignored',
  async (results) => {
    const { evaluateFiles } = createProject(ROW_POLICY, STATE_PATH)
    await evaluateFiles(0, { 'results/out.json': createOrdersResult(1000) }, { results })
    const report = await evaluateFiles(1, { 'results/out.json': createOrdersResult(1000) }, { results })
    expect(getVerdictLevel(report)).toBe('go')
    expect(report.sources).toContainEqual(expect.objectContaining({ file: STATE_PATH, state: 'passed over' }))
  }
)

test('a history that cannot be saved blocks if the policy needs it', async () => {
  const { evaluateResult, cwd } = createProject(ROW_POLICY, 'link/state.json')
  symlinkSync('unmounted/volume', cwd.path('link'))
  const report = await evaluateResult(0, createOrdersResult(1000))
  expect(report.blockers).toMatchObject([
    { kind: 'evidence', message: expect.stringContaining('could not be saved') }
  ])
})
