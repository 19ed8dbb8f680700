import { describe, expect, test } from '@jest/globals'
import { runCli } from '../support/entry-points.ts'
import {
  createDbtTarget,
  editFixture,
  getEvidenceBlockerNames,
  NOW,
  readFixture,
  runGateInDirectory,
  runGateOnFiles,
  selectFields
} from '../support/fixtures.ts'
import { buildJsonReport } from '../support/shards.ts'
import { createWorkspace } from '../support/workspace.ts'

const createPass = (check_id) => ({ check_id, status: 'pass' })
const WARNING = { check_id: 'w', status: 'warn' }
const FAILURE = { check_id: 'f', status: 'fail', failures: 1 }
const toJsonLines = (...records) => records.map((record) => `${JSON.stringify(record)}\n`).join('')
const getResult = async (files, results, options) => {
  const report = await runGateOnFiles(files, results, options)
  return getEvidenceBlockerNames(report).join(', ') || report.verdict
}
const [CRASHED, FAILED, INCOMPLETE] = ['step crashed', 'step failed', 'incomplete step']
const TOLERATE_ALL = { 'dq-gate.yml': { rules: [{ match: { check_id: '*' }, severity: 'warn' }] } }

describe('exit codes', () => {
  test.each([
    [1, 'go'],
    [2, 'go'],
    [125, 'go'],
    [126, CRASHED],
    [137, CRASHED],
    [3221225477, CRASHED],
    [-9, CRASHED]
  ])("a script's code %i with a warning", async (exitCode, expected) => {
    expect(await getResult({ 'r.json': [WARNING] }, `r.json: ${exitCode}`)).toBe(expected)
  })

  test('a crash blocks as evidence although a check blocks too', async () => {
    const { blockers } = await runGateOnFiles({ 'r.json': [FAILURE] }, 'r.json: 137')
    expect(selectFields(blockers, 'subject', 'message')[0]).toEqual([
      'r.json',
      'The exit code is 137, which means that the process was killed, crashed or could not be started, so the results may be incomplete. See the log, fix the cause and rerun.'
    ])
  })

  const JUNIT = '<testsuite name="s"><testcase name="a"><failure/></testcase></testsuite>'
  const sodaWarning = editFixture('soda/v3-freshness.json', (scan) => {
    scan.hasFailures = false
    for (const check of scan.checks) check.outcome = 'warn'
  })
  test.each([
    ['dbt', createDbtTarget('build'), 'target/run_results.json', ['no-go', CRASHED, CRASHED]],
    ['JUnit', { 'r.xml': JUNIT }, 'r.xml', ['no-go', CRASHED, CRASHED]],
    ['Soda 3 warnings', { 'r.json': sodaWarning }, 'r.json', ['go', FAILED, CRASHED]],
    ['Soda 4 failures', { 'r.log': readFixture('soda/v4-fail.log') }, 'r.log', ['no-go', 'no-go', CRASHED]]
  ])('of %s: 1, 2 and 3', async (_, files, path, expected) => {
    expect(await Promise.all([1, 2, 3].map((code) => getResult(files, `${path}: ${code}`)))).toEqual(expected)
  })

  test("an engine's crash names the code of a failed check", async () => {
    const [{ message }] = (await runGateOnFiles({ 'r.xml': JUNIT }, 'r.xml: 2')).blockers
    expect(message).toMatch(
      /is 2, which means that pytest was interrupted.* uses 2 for failed checks, map it to 1\.$/
    )
  })

  test('a killed job blocks although its report is a no-go', async () => {
    const report = await buildJsonReport({ 'r.json': [FAILURE] })
    expect(await getResult({ 'report.json': report }, 'report.json: 1')).toBe('no-go')
    expect(await getResult({ 'report.json': report }, 'report.json: 137')).toBe(CRASHED)
  })
})

describe('a failed step whose results contain no blocker', () => {
  const LINES = toJsonLines(createPass('a'), WARNING)

  test.each([
    ['one JSON document', { 'r.json': [WARNING] }, 'r.json', 'go'],
    ['JSON Lines', { 'r.jsonl': LINES }, 'r.jsonl', INCOMPLETE],
    ['JSON Lines that end after one record', { 'r.json': toJsonLines(WARNING) }, 'r.json', INCOMPLETE],
    ['a log that ends after one document', { 'r.log': [WARNING] }, 'r.log', INCOMPLETE],
    ['a directory', { 'out/r.json': [WARNING] }, 'out', INCOMPLETE],
    ['a glob', { 'r.json': [WARNING] }, '*.json', INCOMPLETE]
  ])('%s', async (_, files, path, expected) => {
    expect(await getResult(files, `${path}: failure`)).toBe(expected)
    expect(await getResult(files, `${path}: 1`)).toBe('go')
  })

  test('one XML document is complete', async () => {
    const files = {
      ...TOLERATE_ALL,
      'r.xml': '<testsuite><testcase name="a"><failure/></testcase></testsuite>'
    }
    expect(await getResult(files, 'r.xml: failure')).toBe('go')
  })

  test("only a blocker in the step's own results makes the proof unnecessary", async () => {
    const files = { 'out/a.json': [WARNING], 'out/b.json': [FAILURE], 'r.jsonl': LINES }
    const { blockers } = await runGateOnFiles(files, 'out: failure\nr.jsonl: failure')
    expect(selectFields(blockers, 'subject', 'message')).toEqual([
      [
        'r.jsonl',
        'The step failed and nothing in its results blocks, but a directory, JSON Lines or a log does not show that the engine finished. Start the engine with "run", or give its exit code instead of "failure" on the results line.'
      ],
      [undefined, undefined]
    ])
  })

  function createProject() {
    const cwd = createWorkspace()
    return (outcome, records, otherFiles = {}, options = {}) => {
      cwd.write({ 'r.jsonl': toJsonLines(...records), ...otherFiles })
      const results = [`r.jsonl: ${outcome}`, ...Object.keys(otherFiles)].join('\n')
      return runGateInDirectory(cwd.dir, results, { state: 'state.json', ...options })
    }
  }
  const ALL_RECORDS = [createPass('a'), WARNING, createPass('b'), createPass('c')]

  test('every check of the history shows it, and a truncated run never becomes the baseline', async () => {
    const runGate = createProject()
    await runGate(1, ALL_RECORDS)
    expect((await runGate('failure', ALL_RECORDS)).verdict).toBe('go')
    // This run blocks on its own failure, and must not record "c" as removed.
    await runGate('failure', [createPass('a'), { ...WARNING, status: 'fail' }, createPass('b')])
    for (let repeat = 0; repeat < 2; repeat++) {
      const [{ message }] = (await runGate('failure', ALL_RECORDS.slice(0, 3))).blockers
      expect(message).toContain('finished. The results lack 1 check of the history: c. Start')
    }
    await runGate(1, ALL_RECORDS.slice(0, 3), {}, { 'override-reason': 'Removed c' })
    expect((await runGate('failure', ALL_RECORDS.slice(0, 3))).verdict).toBe('go')
  })

  test('a history of only unverified runs shows nothing', async () => {
    const runGate = createProject()
    for (let repeat = 0; repeat < 2; repeat++)
      expect(getEvidenceBlockerNames(await runGate('failure', ALL_RECORDS))).toEqual([INCOMPLETE])
  })

  test("another engine's absent checks are not required", async () => {
    const runGate = createProject()
    const createSuite = (name) => ({ 'r.xml': `<testsuite><testcase name="${name}"/></testsuite>` })
    await runGate(1, ALL_RECORDS, createSuite('old'))
    expect((await runGate('failure', ALL_RECORDS, createSuite('new'))).verdict).toBe('go')
  })

  test('the merging job needs the proof for a failure that only it tolerates', async () => {
    const mergeShard = async (outcome, policy) => {
      const files = { 'r.jsonl': toJsonLines(createPass('a'), FAILURE) }
      const args = ['check', `r.jsonl: ${outcome}`, '--shard', '1/1', '--json', '-']
      const { stdout } = await runCli(args, { files, now: NOW })
      return getResult({ 'report.json': stdout, ...policy }, 'report.json')
    }
    expect(await mergeShard('failure', {})).toBe('no-go')
    expect(await mergeShard('failure', TOLERATE_ALL)).toBe(INCOMPLETE)
    expect(await mergeShard(1, TOLERATE_ALL)).toBe('go')
  })

  test("the merging job's history shows that a shard's results are complete", async () => {
    const cwd = createWorkspace({ 'r.jsonl': LINES })
    await runCli(['check', 'r.jsonl: 1', '--state', 'state.json'], { cwd })
    const shardArgs = ['check', 'r.jsonl: failure', '--shard', '1/1', '--json', 'report.json']
    expect((await runCli(shardArgs, { cwd })).code).toBe(2)
    expect((await runCli(['check', 'report.json'], { cwd })).code).toBe(2)
    expect((await runCli(['check', 'report.json', '--state', 'state.json'], { cwd })).code).toBe(0)
  })
})

describe('dbt', () => {
  const RESULTS = 'target/run_results.json'
  const createTarget = (edit = () => {}) => ({
    ...TOLERATE_ALL,
    ...createDbtTarget('build', (target) => edit(target))
  })
  const removeRow = ({ result, row }) =>
    result.results.splice(result.results.indexOf(row('not_null_clean')), 1)
  const markCompiled = ({ result, manifest }) => {
    for (const { unique_id } of result.results) manifest.nodes[unique_id].compiled = true
  }
  const setArgs = (args) => (target) => Object.assign(target.result.args, args)

  test.each([`${RESULTS}: failure`, 'target: failure', './target/: failure', `${RESULTS}: 1`])(
    '%s',
    async (line) => {
      expect(await getResult(createTarget(), line)).toBe('go')
      const { blockers } = await runGateOnFiles(createTarget(removeRow), line)
      expect(blockers.map(({ message }) => message)).toEqual([
        'The step failed before it finished: dbt wrote no result for 1 selected node (test.real.not_null_clean_id.96d7411cbe). See its log, and rerun it.'
      ])
    }
  )

  test('a glob may have missed a project', async () => {
    expect(await getResult(createTarget(), '*/run_results.json: failure')).toBe(INCOMPLETE)
  })

  test.each([
    [{ select: ['dirty clean'] }, INCOMPLETE],
    [{ select: ['dirty'] }, 'go'],
    [{ exclude: ['not_null_clean_id'] }, 'go'],
    [{ select: ['dirty', 'clean,resource_type:model'] }, INCOMPLETE],
    [{ select: ['clean,dirty'] }, 'go'],
    [{ exclude_resource_types: ['test'] }, 'go'],
    [{ resource_types: ['model'] }, 'go'],
    [{ resource_types: ['all'] }, INCOMPLETE],
    [{ select: [] }, INCOMPLETE]
  ])('with one test absent and the arguments %j', async (args, expected) => {
    const files = createTarget((target) => [removeRow(target), setArgs(args)(target)])
    expect(await getResult(files, `${RESULTS}: 1`)).toBe(expected)
  })

  test.each([
    [{ select: ['state:modified+'] }],
    [{ selector: 'nightly' }],
    [{ indirect_selection: 'cautious' }]
  ])('%j needs an exit code, or the manifest of a finished invocation', async (args) => {
    expect(await getResult(createTarget(setArgs(args)), `${RESULTS}: failure`)).toBe(INCOMPLETE)
    expect(await getResult(createTarget(setArgs(args)), `${RESULTS}: 1`)).toBe('go')
    const finishedFiles = createTarget((target) => [setArgs(args)(target), markCompiled(target)])
    expect(await getResult(finishedFiles, `${RESULTS}: failure`)).toBe('go')
  })

  test('dbt 2 records no selection, so an absent test needs an exit code', async () => {
    const setVersion = ({ result }) => (result.metadata.dbt_version = '2.0.0')
    const files = createTarget((target) => [setVersion(target), markCompiled(target)])
    expect(await getResult(files, `${RESULTS}: failure`)).toBe('go')
    const partialFiles = createTarget((target) => [
      setVersion(target),
      markCompiled(target),
      removeRow(target)
    ])
    expect(await getResult(partialFiles, `${RESULTS}: failure`)).toBe(INCOMPLETE)
    expect(await getResult(partialFiles, `${RESULTS}: 1`)).toBe('go')
  })

  test('without a manifest, only an exit code shows it', async () => {
    const files = createTarget()
    delete files['target/manifest.json']
    expect(await getResult(files, `${RESULTS}: failure`)).toBe(INCOMPLETE)
    expect(await getResult(files, `${RESULTS}: 1`)).toBe('go')
  })

  test('the history does not excuse a selected node without a result', async () => {
    const cwd = createWorkspace(createTarget(removeRow))
    await runGateInDirectory(cwd.dir, RESULTS, { state: 'state.json' })
    const report = await runGateInDirectory(cwd.dir, `${RESULTS}: failure`, { state: 'state.json' })
    expect(getEvidenceBlockerNames(report)).toEqual([INCOMPLETE])
  })
})
