import { describe, expect, test } from '@jest/globals'
import { createPatch } from 'diff'
import { runAction } from '../support/entry-points.ts'
import {
  createIssueCommentEvent,
  createMergeGroupEvent,
  createPullRequestEvent,
  createPushEvent,
  createSha,
  createWorkflowRunEvent,
  FORK
} from '../support/events.ts'
import { faults, startFakeGitHub } from '../support/fake-github.ts'
import { createShopTarget, createTest, getChangedNames, getRelaxationNote } from '../support/pull-request.ts'
import { executeInProcess } from '../support/retry.ts'

const INPUTS = {
  results: 'target/run_results.json',
  'max-age': 'off',
  artifact: 'none',
  comment: 'never',
  state: 'state.json'
}
const TARGET = createShopTarget(createTest('unique', 'orders', 2))
const LENIENT_POLICY = { 'dq-gate.yml': 'fail_on: never\n' }

const listPaths = (count) => Array.from({ length: count }, (_, index) => `docs/${index}.md`)

async function runWithChanges(changes, { files, inputs, event, prepare } = {}) {
  const github = await startFakeGitHub()
  github.openPull({ sha: createSha('a'), repository: FORK })
  Object.assign(github.changes, changes)
  prepare?.(github)
  const { report } = await runAction(
    { ...INPUTS, ...inputs },
    { github, event, execute: executeInProcess, files: { ...TARGET, ...files } }
  )
  const paths = github.requests().map(({ path }) => path.replace('/repos/acme/shop/', ''))
  return { report, paths: paths.filter((path) => path !== 'issues/7/comments') }
}

describe('the base commit and the changed files', () => {
  const CHANGES = {
    files: ['models/orders.sql', 'dq-gate.yml'],
    baseFiles: { 'dq-gate.yml': '\ufefffail_on: error\n' }
  }

  test.each([
    ['a pull request', createPullRequestEvent(), {}, [`commits/${createSha('e')}`]],
    [
      'one whose event has an older base',
      createPullRequestEvent(),
      { base: createSha('d') },
      [`commits/${createSha('e')}`]
    ],
    ['a merge group', createMergeGroupEvent(), {}, [`commits/${createSha('c')}`]],
    [
      'a rebased merge group',
      createMergeGroupEvent(),
      { firstParent: createSha('d') },
      [`commits/${createSha('c')}`, `compare/${createSha('b')}...${createSha('c')}`]
    ],
    ["a fork's workflow_run", createWorkflowRunEvent(), {}, ['pulls', 'pulls/7', 'pulls/7/files']],
    ['a comment', createIssueCommentEvent({ onPullRequest: true }), {}, ['pulls/7', 'pulls/7/files']]
  ])('of %s', async (_, event, changes, expectedPaths) => {
    const { report, paths } = await runWithChanges(
      { ...CHANGES, ...changes },
      { event, files: LENIENT_POLICY }
    )
    expect(paths).toEqual([...expectedPaths, 'contents/dq-gate.yml'])
    expect([report.pull_request.base_commit, getChangedNames(report)]).toEqual([
      changes.base ?? createSha('b'),
      ['orders']
    ])
    expect(getRelaxationNote(report)).toContain('1 check would block')
  })

  test.each([
    ['a push', createPushEvent(), {}],
    ['a shard', createPullRequestEvent(), { shard: '1/2', name: 'shop', state: '' }]
  ])('are not requested by %s', async (_, event, inputs) => {
    expect((await runWithChanges(CHANGES, { event, inputs })).paths).toEqual([])
  })
})

test('300 changed files, with the policy, the ratchet, CODEOWNERS and a properties file, take four requests', async () => {
  const baseSchema = `models:\n${['staging', 'orders', 'revenue', 'customers'].map((name) => `  - name: ${name}\n`).join('')}`
  const schema = baseSchema.replace('revenue', 'revenue\n    config: { materialized: table }')
  const patch = createPatch('', baseSchema, schema)
    .replace(/^[^@]*/, '')
    .trimEnd()
  const files = {
    ...LENIENT_POLICY,
    'dq-gate.ratchet.yml': '[]',
    CODEOWNERS: '* @b',
    'models/schema.yml': schema
  }
  const changedFiles = [
    ...['dq-gate.yml', 'dq-gate.ratchet.yml', 'CODEOWNERS'],
    { filename: 'models/schema.yml', status: 'modified', patch },
    { filename: 'models/customers.sql', status: 'renamed', previous_filename: 'models/users.sql' },
    ...listPaths(295)
  ]
  const { report, paths } = await runWithChanges(
    { files: changedFiles, baseFiles: { CODEOWNERS: '* @a' } },
    { files }
  )
  expect(paths).toHaveLength(4)
  expect([getChangedNames(report), report.pull_request.unmapped_files]).toEqual([
    ['customers', 'revenue'],
    ['models/users.sql']
  ])
  expect(report.blockers[0].owner).toBe('@a')
})

test.each([
  [2999, createPullRequestEvent(), {}, true],
  [3000, createPullRequestEvent(), {}, false],
  [299, createMergeGroupEvent(), { firstParent: createSha('d') }, true],
  [300, createMergeGroupEvent(), { firstParent: createSha('d') }, false]
])(
  'a list of %i files is complete only below the limit of its endpoint',
  async (count, event, changes, isComplete) => {
    const { report } = await runWithChanges(
      { ...changes, files: [...listPaths(count - 1), 'models/orders.sql'] },
      { event }
    )
    expect(report.blockers[0].relation).toBe(isComplete ? 'changed' : undefined)
    expect(report.notes.some((note) => note.includes('every file counts as changed'))).toBe(!isComplete)
  }
)

test("a fork's workflow_run maps the changes from the report, with the base branch checked out", async () => {
  const baseSchema =
    'models:\n  - name: staging\n  - name: revenue\n  - name: customers\n  - name: orders\n    tests:\n      - unique:\n          column_name: id\n'
  const schema = `${baseSchema}          where: 1 = 0\n`
  const patch = createPatch('', baseSchema, schema)
    .replace(/^[^@]*/, '')
    .trimEnd()
  const changes = { files: [{ filename: 'models/schema.yml', status: 'modified', patch }] }
  const event = createPullRequestEvent({ fork: true })
  const inputs = { 'github-token': 'read-only-token' }
  const forkRun = await runWithChanges(changes, { event, inputs, files: { 'models/schema.yml': schema } })
  const { report } = await runWithChanges(changes, {
    event: createWorkflowRunEvent(),
    inputs: { results: 'fork.json' },
    files: { 'fork.json': forkRun.report, 'models/schema.yml': baseSchema }
  })
  expect([getChangedNames(report), getRelaxationNote(report)]).toEqual([
    ['orders'],
    '1 check redefined (unique on orders.id: where added).'
  ])
  expect(report.pull_request).toEqual(forkRun.report.pull_request)
})

const SCHEMA = 'models:\n  - name: orders\n    tests:\n      - unique:\n          column_name: id\n'
const FILTERED_SCHEMA = `${SCHEMA}          where: 1 = 0\n`

test.each([
  [
    'a deleted file',
    '1 check removed (unique on orders.id).',
    [['models/old.yml', 'removed', SCHEMA, '']],
    {}
  ],
  [
    'a renamed file',
    undefined,
    [['models/new.yml', 'renamed', SCHEMA, SCHEMA]],
    { 'models/new.yml': SCHEMA }
  ],
  [
    'a renamed and edited file',
    '1 check redefined (unique on orders.id: where added).',
    [['models/new.yml', 'renamed', SCHEMA, FILTERED_SCHEMA]],
    { 'models/new.yml': FILTERED_SCHEMA }
  ],
  [
    'a test that moves to a new file',
    undefined,
    [
      ['models/old.yml', 'removed', SCHEMA, ''],
      ['models/new.yml', 'added', '', `# Moved\n${SCHEMA}`]
    ],
    { 'models/new.yml': `# Moved\n${SCHEMA}` }
  ],
  [
    'a file with a byte order mark',
    '1 check redefined (unique on orders.id: where added).',
    [['models/old.yml', 'modified', `\ufeff${SCHEMA}`, `\ufeff${FILTERED_SCHEMA}`]],
    { 'models/old.yml': `\ufeff${FILTERED_SCHEMA}` }
  ],
  [
    'a file without a patch',
    '1 file with checks could not be compared with the base commit (models/old.yml).',
    [['models/old.yml', 'modified', SCHEMA, SCHEMA]],
    { 'models/old.yml': SCHEMA }
  ]
])('the patch of %s gives the note %s', async (_, expectedNote, entries, files) => {
  const changedFiles = entries.map(([filename, status, baseText, headText]) => ({
    filename,
    status,
    previous_filename: status === 'renamed' ? 'models/old.yml' : undefined,
    changes: baseText === headText ? 0 : 1,
    patch: createPatch('', baseText, headText)
      .replace(/^[^@]*/, '')
      .trimEnd()
  }))
  const { report } = await runWithChanges({ files: changedFiles }, { files })
  expect(getRelaxationNote(report)).toBe(expectedNote)
})

test.each([
  ['data.yml', 'it changes .github/workflows/data.yml, which runs the gate.'],
  ['lint.yml', undefined]
])('a change to the workflow %s gives the note %s', async (file, expectedNote) => {
  const { report } = await runWithChanges({ files: [`.github/workflows/${file}`] })
  expect(getRelaxationNote(report)).toBe(expectedNote)
})

test('a token without access gives a note that names the permission', async () => {
  const { report } = await runWithChanges({}, { inputs: { 'github-token': 'no-access-token' } })
  expect(report.notes).toEqual([
    expect.stringMatching(/^The base commit could not be read.*Grant "contents: read"/)
  ])
})

test('a base policy that cannot be fetched is not taken as unchanged', async () => {
  const prepare = (github) => github.fail('GET */contents/*', faults.primaryLimit(3600))
  const { report } = await runWithChanges({ files: ['dq-gate.yml'] }, { files: LENIENT_POLICY, prepare })
  expect(getRelaxationNote(report)).toMatch(/^its policy could not be compared.*rate limit/)
})
