import { describe, expect, test } from '@jest/globals'
import { runCli } from '../support/entry-points.ts'
import { getEvidenceBlockerNames, readFixture, runGateOnFiles } from '../support/fixtures.ts'
import { createProject, getCheckIds, PULL_REQUEST } from '../support/history.ts'

const FINDING_ID = 'gate.removed_checks.1'
const RATCHET = {
  'dq-gate.ratchet.yml': [{ check_id: 'junit.shop.known', until: '2999-12-31', reason: 'known' }]
}
const createCases = (names) =>
  names
    .map(
      (name) => `<testcase classname="shop" name="${name}">${name === 'known' ? '<failure/>' : ''}</testcase>`
    )
    .join('')
const createPytestXml = (...names) =>
  `<testsuites><testsuite name="pytest">${createCases(names)}</testsuite></testsuites>`
const FULL_XML = createPytestXml('a', 'b', 'known', 'c')
const STOPPED_XML = createPytestXml('a', 'b', 'known')
const getResult = (report) => getEvidenceBlockerNames(report).join() || report.verdict

describe('a failed step that lacks checks of the last accepted run', () => {
  async function createRunner(initialFiles = RATCHET) {
    const project = createProject()
    project.cwd.write(initialFiles)
    let day = 0
    const evaluateXml = (xml, outcome, options) =>
      project.evaluateFiles(day++, { 'r.xml': xml }, { results: `r.xml: ${outcome}`, ...options })
    await evaluateXml(FULL_XML, 1)
    return { ...project, evaluateXml }
  }

  test.each(['failure', 1])('blocks on every run with the outcome %s', async (outcome) => {
    const { evaluateXml, readHistory } = await createRunner()
    for (let repeat = 0; repeat < 2; repeat++)
      expect((await evaluateXml(STOPPED_XML, outcome)).blockers).toMatchObject([
        {
          check_id: FINDING_ID,
          message:
            'A step failed and may have stopped early: its results lack 1 check of the last accepted run (junit.shop.c). Make the step run every check, even after a failure (r.xml)'
        }
      ])
    expect(readHistory().checks.get('junit.shop.c').recentOutcomes).toBe('p')
    expect((await evaluateXml(FULL_XML, outcome)).verdict).toBe('go')
  })

  test('a run that stops at a new failure is no baseline', async () => {
    const { evaluateXml, cwd } = await createRunner({})
    await evaluateXml(STOPPED_XML, 1)
    cwd.write(RATCHET)
    expect(getCheckIds((await evaluateXml(STOPPED_XML, 1)).blockers)).toEqual([FINDING_ID])
  })

  test('the printed entry approves a removed test, on the pull request and after it', async () => {
    const { evaluateXml, cwd } = await createRunner()
    const [{ expected_changes }] = (await evaluateXml(STOPPED_XML, 1, PULL_REQUEST)).blockers
    cwd.write({
      'dq-gate.yml': { expected_changes: expected_changes.map((entry) => ({ ...entry, reason: 'retired' })) }
    })
    expect((await evaluateXml(createPytestXml('a', 'known'), 1, PULL_REQUEST)).verdict).toBe('no-go')
    expect((await evaluateXml(STOPPED_XML, 1, PULL_REQUEST)).verdict).toBe('go')
    expect((await evaluateXml(STOPPED_XML, 1)).verdict).toBe('go')
    cwd.write({ 'dq-gate.yml': '' })
    expect((await evaluateXml(STOPPED_XML, 1)).verdict).toBe('go')
  })

  test.each([
    ['a successful step', createPytestXml('a', 'b'), 0, {}],
    ['a partial run', STOPPED_XML, 1, { partial: 'true' }],
    ['a skipped test', FULL_XML.replace('name="c">', 'name="c"><skipped/>'), 1, {}]
  ])('%s is a go', async (_, xml, outcome, options) => {
    expect((await (await createRunner()).evaluateXml(xml, outcome, options)).verdict).toBe('go')
  })

  test('a check with a required duration may be absent', async () => {
    const rules = [{ match: { check_id: 'junit.shop.c' }, required: '7d' }]
    const { evaluateXml } = await createRunner({ ...RATCHET, 'dq-gate.yml': { rules } })
    expect((await evaluateXml(STOPPED_XML, 1)).verdict).toBe('go')
  })

  test('a test that never passed must be present', async () => {
    const { evaluateXml } = await createRunner()
    const { blockers } = await evaluateXml(FULL_XML.replace('known', 'new'), 1)
    expect(getCheckIds(blockers).sort()).toEqual([FINDING_ID, 'junit.shop.new'])
  })

  test('a script that writes only failures may omit a fixed one', async () => {
    const { evaluateResult } = createProject()
    const createWarnings = (...ids) => ids.map((check_id) => ({ check_id, status: 'warn' }))
    await evaluateResult(0, createWarnings('a', 'b'), { results: 'out.json: 1' })
    expect((await evaluateResult(1, createWarnings('a'), { results: 'out.json: 1' })).verdict).toBe('go')
  })

  test("a shard's failed step is compared in the merging job", async () => {
    const { evaluateResult, cwd } = createProject()
    cwd.write(RATCHET)
    const mergeShard = async (day, xml) => {
      const shard = await runGateOnFiles({ 'r.xml': xml }, 'r.xml: 1', { shard: '1/1' })
      return getCheckIds((await evaluateResult(day, shard, { 'max-age': 'off' })).blockers)
    }
    expect([await mergeShard(2, FULL_XML), await mergeShard(3, STOPPED_XML)]).toEqual([[], [FINDING_ID]])
  })
})

describe('a failed command of "run"', () => {
  async function runCommand(command, files) {
    const args = ['check', 'result', '--run', `cp template result; ${command}; exit 1`, '--json', '-']
    const { stdout } = await runCli(args, { files, env: { PATH: process.env.PATH } })
    return getResult(JSON.parse(stdout))
  }

  test.each([
    [': pytest -x', 'incomplete step'],
    [': python -m pytest -qx tests', 'incomplete step'],
    [': pytest --exitfirst', 'incomplete step'],
    [': pytest --maxfail=1 tests', 'incomplete step'],
    [': mocha --bail', 'incomplete step'],
    [': gotestsum -- -failfast ./...', 'incomplete step'],
    ['echo "!!!!!! stopping after 1 failures !!!!!!"', 'incomplete step'],
    [': pytest --maxfail 2', 'go'],
    [': pytest --maxfail=0', 'go'],
    [': pytest -rx', 'go'],
    [': pytest; : gradle -x lint', 'go']
  ])('%s with one tolerated failure is %s', async (command, expected) => {
    expect(await runCommand(`${command} `, { ...RATCHET, template: STOPPED_XML })).toBe(expected)
  })

  const createTraceback = (exception) =>
    `Traceback (most recent call last):\n  File "check.py", line 9, in <module>\n${exception}\n`
  test.each([
    [createTraceback("KeyError: 'payments'"), 'incomplete step'],
    ['TypeError: rows is not iterable\n\nNode.js v26.1.0\n', 'incomplete step'],
    [createTraceback('AssertionError: 1 check failed'), 'go'],
    ['1 check failed\n', 'go']
  ])('a script that prints %j is %s', async (output, expected) => {
    const files = { template: JSON.stringify([{ check_id: 'w', status: 'warn' }]), output }
    expect(await runCommand('cat output >&2', files)).toBe(expected)
  })
})

describe('the runner of a JUnit document', () => {
  const TOLERATE_ALL = { 'dq-gate.yml': { rules: [{ match: { check_id: '*' }, severity: 'warn' }] } }
  const getDocumentResult = async (xml, exitCode) =>
    getResult(
      await runGateOnFiles({ ...TOLERATE_ALL, 'r.xml': xml }, `r.xml: ${exitCode}`, { 'max-age': 'off' })
    )
  const CASES = createCases(['a', 'known'])

  test.each([
    [
      'Mocha',
      `<testsuite name="Mocha Tests" tests="2" timestamp="Tue, 05 Jan 2027 17:00:00 GMT">${CASES}</testsuite>`
    ],
    ...['jest', 'vitest', 'node', 'surefire'].map((name) => [name, readFixture(`junit/${name}.xml`)])
  ])('%s may exit with 2 for failed tests', async (_, xml) => {
    const results = await Promise.all([2, 125, 126].map((exitCode) => getDocumentResult(xml, exitCode)))
    expect(results).toEqual(['go', 'go', 'step crashed'])
  })

  test.each([
    ['pytest', readFixture('junit/pytest-parameters.xml')],
    [
      'pytest with junit_suite_name',
      `<testsuites><testsuite name="shop" tests="2">${CASES}</testsuite></testsuites>`
    ],
    [
      'a merged pytest document',
      `<testsuites tests="2"><testsuite name="pytest">${CASES}</testsuite></testsuites>`
    ],
    ['datacontract-cli', readFixture('junit/datacontract.xml')]
  ])('exit code 2 of %s is a crash', async (_, xml) => {
    expect(await getDocumentResult(xml, 2)).toBe('step crashed')
  })

  test.each([
    ['tests="3"', 'incomplete step'],
    ['tests="2"', 'go'],
    ['tests="3" skipped="1"', 'go'],
    ['tests="4" skipped="1"', 'incomplete step']
  ])('two test cases under %s are %s', async (attributes, expected) => {
    const xml = `<testsuites ${attributes}><testsuite name="s">${CASES}</testsuite></testsuites>`
    expect(await getDocumentResult(xml, 1)).toBe(expected)
  })
})
