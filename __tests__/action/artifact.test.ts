import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '@jest/globals'
import { ARTIFACT_SERVICE, startFakeGitHub } from '../support/fake-github.ts'
import { runAction } from '../support/entry-points.ts'
import { createWorkspace } from '../support/workspace.ts'
import { ROOT } from '../support/process.ts'
import { PASSING_RESULTS, PASSING, FAILING_RESULTS } from '../support/records.ts'

const results = 'checks.json'
const REPORT = ['report.html', 'report.json', 'report.md']
const listArtifactFiles = ({ github }) => Object.keys(github.artifacts[0].files).sort()

test('by default the artifact contains the report and no raw file, and needs no token', async () => {
  const step = await runAction({ results, name: 'orders', 'github-token': '' }, { files: FAILING_RESULTS })
  expect(step.github.artifacts).toMatchObject([{ name: 'dq-gate-orders' }])
  expect(listArtifactFiles(step)).toEqual(REPORT)
  const { files } = step.github.artifacts[0]
  expect(JSON.parse(files['report.json'])).toEqual(step.report)
  expect(files['report.md']).toBe(step.summary)
  expect(step.github.requests('* /repos/*')).toEqual([])
})

test('none uploads nothing, and still writes the report', async () => {
  const step = await runAction({ results, artifact: 'none' }, { files: FAILING_RESULTS })
  expect(step.github.requests(`* ${ARTIFACT_SERVICE}/*`)).toEqual([])
  expect(step.report.verdict).toBe('no-go')
})

test("all adds the engines' files, with the manifest that was read beside dbt's", async () => {
  const inputs = { results: 'dbt/run_results.json\ngx\nsoda/*.json', artifact: 'all', 'max-age': 'off' }
  const step = await runAction(inputs, { cwd: { dir: join(ROOT, 'examples/shop/results') } })
  const raw = ['dbt/manifest.json', 'dbt/run_results.json', 'gx/orders.json', 'soda/scan.json']
  expect(listArtifactFiles(step)).toEqual([...raw.map((name) => `raw/${name}`), ...REPORT])
})

test('all omits other files in a results directory', async () => {
  const files = {
    'out/checks.json': [PASSING],
    'out/.env': 'PASSWORD=hunter2\n',
    'out/key.json': { type: 'service_account', private_key: 'hunter2' }
  }
  const step = await runAction({ results: 'out', artifact: 'all' }, { files })
  expect(listArtifactFiles(step)).toEqual(['raw/out/checks.json', ...REPORT])
})

test('all keeps a truncated file, one from outside the workspace, and names that artifacts reject', async () => {
  const outside = createWorkspace(PASSING_RESULTS).path(results)
  const files = { 'out/03:00.json': '[{"check_id": "a", "sta', 'out/03?00.json': [PASSING] }
  const step = await runAction({ results: `out\n${outside}\ngone.json`, artifact: 'all' }, { files })
  expect(step.warnings).toEqual([])
  expect(listArtifactFiles(step)).toEqual(
    [`raw${outside}`, 'raw/out/03%3A00.json', 'raw/out/03%3F00.json', ...REPORT].sort()
  )
  expect(step.github.artifacts[0].files['raw/out/03%3A00.json']).toBe(files['out/03:00.json'])
})

test('a raw file that cannot be copied does not prevent the upload', async () => {
  const cwd = createWorkspace({ 'run_results.json': '{"metadata": ' })
  mkdirSync(cwd.path('manifest.json'))
  const step = await runAction({ results: 'run_results.json', artifact: 'all' }, { cwd })
  expect(listArtifactFiles(step)).toEqual(['raw/run_results.json', ...REPORT])
  expect(step.warnings).toEqual([expect.stringContaining('manifest.json')])
})

test('on Enterprise Server there is a note instead, and the comment is posted', async () => {
  const github = await startFakeGitHub()
  const step = await runAction(
    { results },
    { files: PASSING_RESULTS, github, env: { GITHUB_SERVER_URL: github.url } }
  )
  expect(step).toMatchObject({ code: 0, warnings: [], notices: [expect.stringContaining('report-json')] })
  expect(github.artifacts).toEqual([])
  expect(github.comments).toHaveLength(1)
})

test('a full storage quota is a warning', async () => {
  const github = await startFakeGitHub()
  github.fail('POST */CreateArtifact', {
    status: 403,
    body: { msg: 'insufficient usage to create artifact' }
  })
  const step = await runAction({ results }, { files: PASSING_RESULTS, github })
  expect(step).toMatchObject({ code: 0, warnings: [expect.stringContaining('quota')] })
})
