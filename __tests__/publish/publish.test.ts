import { chmodSync, lstatSync, readFileSync, statSync, symlinkSync } from 'node:fs'
import { DatabaseSync } from 'node:sqlite'
import { expect, test } from '@jest/globals'
import { openDataFiles } from '../../src/pipeline/data-files.ts'
import { loadPolicy } from '../../src/config/load-policy.ts'
import { resolveSettings } from '../../src/config/options.ts'
import { buildTableSql, buildDatabase, queryDatabase, createFileProject } from '../support/data-files.ts'
import { getEvidenceBlockerNames, NOW } from '../support/fixtures.ts'
import { createIssueCommentEvent, createPullRequestEvent, createPushEvent } from '../support/events.ts'
import { runAction, runCli } from '../support/entry-points.ts'
import { FAILING_RESULTS } from '../support/records.ts'
import { createWorkspace } from '../support/workspace.ts'

const NOT_NULL_TEST = { type: 'not_null', column: 'note' }
const CSV_ENTRY = { path: 'a.csv', publish: 'site/a.csv', tests: [NOT_NULL_TEST] }
const DATABASE_ENTRY = { path: 'a.db', publish: 'site/a.db', tests: [NOT_NULL_TEST] }
const [VALID_CSV, NEWER_CSV, INVALID_CSV] = ['id,note\n1,a\n', 'id,note\n2,b\n', 'id,note\n3,\n']

test('a no-go note names the file, the unchanged destination and the candidate manifest', async () => {
  const project = createFileProject(CSV_ENTRY)
  await project.runGate(VALID_CSV)
  const manifest = project.read('site/a.csv.manifest.json')
  expect((await project.runGate(INVALID_CSV)).notes).toEqual([
    "Not published: a.csv, because the verdict is no-go. site/a.csv is unchanged. The candidate's manifest is a.csv.candidate.manifest.json."
  ])
  expect([project.read('site/a.csv'), project.read('site/a.csv.manifest.json')]).toEqual([
    VALID_CSV,
    manifest
  ])
  expect(project.readManifest('a.csv.candidate').verdict).toBe('no-go')
  await project.runGate(NEWER_CSV)
  expect([project.read('site/a.csv'), project.has('a.csv.candidate.manifest.json')]).toEqual([
    NEWER_CSV,
    false
  ])
})

test("the candidate's manifest is not written through a link", async () => {
  const project = createFileProject(CSV_ENTRY)
  await project.runGate(VALID_CSV)
  symlinkSync('site/a.csv', project.path('a.csv.candidate.manifest.json'))
  await project.runGate(INVALID_CSV)
  expect(project.read('site/a.csv')).toBe(VALID_CSV)
})

test.each([
  ['another file fails', { 'b.csv': INVALID_CSV }, undefined, 1],
  ['another engine fails', { 'b.csv': VALID_CSV, ...FAILING_RESULTS }, 'checks.json', 1],
  ['another file cannot be written', { 'b.csv': VALID_CSV, 'other/b.csv/file': '' }, undefined, 2]
])('a valid file is not published when %s', async (_, files, results, exitCode) => {
  const project = createFileProject([CSV_ENTRY, { ...CSV_ENTRY, path: 'b.csv', publish: 'other/b.csv' }])
  project.write({ ...files, 'site/a.csv': VALID_CSV })
  expect((await project.runGate(NEWER_CSV, { results })).exitCode).toBe(exitCode)
  expect([project.listDirectory('site'), project.read('site/a.csv')]).toEqual([['a.csv'], VALID_CSV])
})

test('failing to publish exits with 2, regardless of fail-on', async () => {
  const project = createFileProject(CSV_ENTRY)
  project.write({ site: 'a file, not a directory' })
  const report = await project.runGate(VALID_CSV, { 'fail-on': 'never' })
  expect([report.exitCode, getEvidenceBlockerNames(report)]).toEqual([2, ['not published']])
})

test('the destination keeps its permissions, and a symbolic link is preserved', async () => {
  const project = createFileProject(CSV_ENTRY)
  project.write({ 'site/v1.csv': VALID_CSV })
  chmodSync(project.path('site/v1.csv'), 0o640)
  symlinkSync('v1.csv', project.path('site/a.csv'))
  await project.runGate(NEWER_CSV)
  expect(lstatSync(project.path('site/a.csv')).isSymbolicLink()).toBe(true)
  expect([project.read('site/v1.csv'), statSync(project.path('site/v1.csv')).mode & 0o777]).toEqual([
    NEWER_CSV,
    0o640
  ])
})

test.each([
  ['the checked file', { publish: 'here/a.csv', quarantine: 'q.csv' }],
  ['the quarantine', { publish: 'here/q.csv', quarantine: 'q.csv' }]
])('a destination that is %s under another path is rejected', async (_, paths) => {
  const project = createFileProject({ ...CSV_ENTRY, ...paths, on_fail: 'write_valid_only' })
  symlinkSync('.', project.path('here'))
  expect(getEvidenceBlockerNames(await project.runGate(`${VALID_CSV}2,\n`))).toEqual(['not published'])
  expect([project.read('a.csv'), project.has('q.csv')]).toEqual([`${VALID_CSV}2,\n`, false])
})

test.each([
  ['the checked file is not published', 'a.csv', VALID_CSV],
  ['the destination is not overwritten', 'site/a.csv', INVALID_CSV]
])('a later write to %s', async (_, name, expectedContent) => {
  const project = createFileProject(CSV_ENTRY)
  project.write({ 'a.csv': VALID_CSV })
  const policy = await loadPolicy(undefined, project.dir)
  const files = await openDataFiles(
    policy,
    resolveSettings({}, policy),
    { cwd: project.dir, now: NOW, canPublish: true },
    { matches: [], parsedFiles: new Map() }
  )
  project.write({ [name]: INVALID_CSV })
  await files.publish({ verdict: 'go' })
  expect(project.read('site/a.csv')).toBe(expectedContent)
})

/** Returns the files of a killed writer: ten rows in the database, and the effect of `sql` only in its WAL. */
function buildDatabaseWithWal(name, sql) {
  const path = createWorkspace({ db: buildDatabase(buildTableSql('orders', 10)) }).path('db')
  const writer = new DatabaseSync(path)
  writer.exec(`PRAGMA journal_mode = WAL; ${sql}`)
  const files = { [name]: readFileSync(path), [`${name}-wal`]: readFileSync(`${path}-wal`) }
  writer.close()
  return files
}

const NOTE_QUERY = 'SELECT note FROM orders WHERE id = 1'

test('rows in a WAL are checked and published, and the checked file is unmodified', async () => {
  const project = createFileProject(DATABASE_ENTRY)
  project.write(buildDatabaseWithWal('a.db', 'UPDATE orders SET note = NULL WHERE id = 1'))
  expect((await project.runGate()).blockers).toMatchObject([{ name: 'not_null' }])

  const files = buildDatabaseWithWal('a.db', "UPDATE orders SET note = 'logged'")
  project.write(files)
  await project.runGate()
  expect(project.listDirectory('site')).toEqual(['a.db', 'a.db.manifest.json'])
  expect(queryDatabase(project.path('site/a.db'), NOTE_QUERY)).toEqual([['logged']])
  expect(queryDatabase(project.path('site/a.db'), 'PRAGMA journal_mode')).toEqual([['delete']])
  expect(Object.entries(files).map((file) => project.hasContent(...file))).toEqual([true, true])
  expect(project.has('a.db-shm')).toBe(false)
})

test('a WAL beside the destination is not replayed into the new file', async () => {
  const project = createFileProject(DATABASE_ENTRY)
  project.write(buildDatabaseWithWal('site/a.db', "UPDATE orders SET note = 'stale'"))
  await project.runGate(buildDatabase(buildTableSql('orders', 10)))
  expect(project.listDirectory('site')).toEqual(['a.db', 'a.db.manifest.json'])
  expect(queryDatabase(project.path('site/a.db'), NOTE_QUERY)).toEqual([['row 1']])
})

const QUARANTINE_ENTRY = { ...CSV_ENTRY, quarantine: 'q/a.csv', on_fail: 'write_valid_only' }
const createActionRunner = (event, inputs) => (cwd) =>
  runAction({ artifact: 'none', ...inputs }, { cwd, event })
const createCliRunner = (args, env) => (cwd) => runCli(args, { cwd, env })

test.each([
  ['the action on a push', true, createActionRunner(createPushEvent())],
  ['the command', true, createCliRunner(['check'])],
  ['the action on a pull request', false, createActionRunner(createPullRequestEvent())],
  [
    'the action on a comment on a pull request',
    false,
    createActionRunner(createIssueCommentEvent({ onPullRequest: true }))
  ],
  [
    'the action on a comment on an issue',
    true,
    createActionRunner(createIssueCommentEvent({ onPullRequest: false }))
  ],
  ['the action as a shard', false, createActionRunner(createPushEvent(), { shard: '1/1' })],
  ['the command on a merge request', false, createCliRunner(['check'], { CI_MERGE_REQUEST_IID: '7' })],
  ['the command as a shard', false, createCliRunner(['check', '--shard', '1/1'])],
  ['dq-gate ratchet', false, createCliRunner(['ratchet', '--reason', 'known'])]
])('whether %s writes data: %j', async (_, expectsOutput, startRun) => {
  const project = createFileProject(QUARANTINE_ENTRY)
  project.write({ 'a.csv': `${VALID_CSV}2,\n` })
  const { code } = await startRun(project)
  expect([code, project.has('site'), project.has('q')]).toEqual([0, expectsOutput, expectsOutput])
})
