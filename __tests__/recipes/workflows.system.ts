import { chmodSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '@jest/globals'
import { runAct, isolatedTest } from '../support/act.ts'
import { getCommentBodies, GO, NO_GO } from '../support/comments.ts'
import {
  FORK,
  createPullRequestEvent,
  createPushEvent,
  createSha,
  createWorkflowRunEvent
} from '../support/events.ts'
import { startFakeGitHub } from '../support/fake-github.ts'
import { createDbtTarget, selectFields } from '../support/fixtures.ts'
import { ROOT } from '../support/process.ts'
import { createRepository } from '../support/repository.ts'
import { createWorkspace } from '../support/workspace.ts'

/** Copies the prepared results of its `--target`, and exits with 1 if a test failed. */
const FAKE_DBT_SCRIPT = `#!/bin/sh
cp -r "prepared/\${3:-dev}/target" . || exit 2
! grep -q '"status":"fail"' target/run_results.json
`
const NO_OP_ACTION = 'runs: { using: composite, steps: [{ run: "true", shell: sh }] }'

function buildDbtResults(target, isFailing, directory = '.') {
  const files = createDbtTarget('build', ({ result }) => {
    result.metadata.generated_at = new Date().toISOString()
    if (!isFailing)
      result.results = result.results.filter(({ status }) => ['pass', 'success'].includes(status))
  })
  return Object.fromEntries(
    Object.entries(files).map(([name, content]) => [`${directory}/prepared/${target}/${name}`, content])
  )
}

/** Creates a repository with the unmodified `recipes`. Only dbt, pip and GitHub's own actions are stubs. */
async function createRecipeRepository(recipes, files) {
  const github = await startFakeGitHub()
  github.route('GET /unzipped/:id', ({ params }) => ({
    body: github.listDownloads(Number(params.id)).map(({ name, files }) => ({ name, files }))
  }))
  const workflows = recipes.map((name) => [
    `.github/workflows/${name}`,
    readFileSync(join(ROOT, 'examples/workflows', name))
  ])
  const project = await createRepository([], { ...Object.fromEntries(workflows), ...files })
  const tools = createWorkspace({
    dbt: FAKE_DBT_SCRIPT,
    pip: '#!/bin/sh\n',
    'setup-python/action.yml': NO_OP_ACTION
  })
  for (const program of ['dbt', 'pip']) chmodSync(tools.path(program), 0o755)
  const actions = {
    'org/dq-gate@v1': (await createRepository(['action.yml', 'dist/action'])).dir,
    'actions/setup-python@v7': tools.path('setup-python'),
    'actions/download-artifact@v8': join(import.meta.dirname, 'download-artifact')
  }
  const env = { PATH: `${tools.dir}:${process.env.PATH}` }
  const runWorkflows = (runId, event, token) => runAct(project, github, { runId, event, actions, token, env })
  const readReport = (name) =>
    JSON.parse(github.artifacts.findLast((artifact) => artifact.name === name).files['report.json'])
  return { github, project, runWorkflows, readReport }
}

const getEvidenceBlockers = ({ blockers }) =>
  selectFields(
    blockers.filter(({ kind }) => kind === 'evidence'),
    'name',
    'subject'
  )

isolatedTest('the matrix ends in one verdict, one comment and one history', async () => {
  const { github, project, runWorkflows, readReport } = await createRecipeRepository(['matrix.yml'], {
    ...buildDbtResults('postgres'),
    ...buildDbtResults('snowflake', true),
    ...buildDbtResults('bigquery')
  })
  expect(await runWorkflows(1, createPullRequestEvent())).toMatchObject({ code: 1 })
  expect(getCommentBodies(github)).toEqual([NO_GO])
  const { blockers, sources } = readReport('dq-gate-warehouses')
  expect(new Set(blockers.map(({ source }) => source))).toEqual(
    new Set(['target/run_results.json (shard 2/3)'])
  )
  expect(sources.filter(({ via }) => !via).map(({ state }) => state)).toEqual(['merged', 'merged', 'merged'])

  project.write(buildDbtResults('snowflake'))
  expect(await runWorkflows(2, createPushEvent())).toMatchObject({ code: 0 })
  expect(github.artifacts.map(({ name }) => name).filter((name) => name.includes('history'))).toEqual([
    'dq-gate-history-warehouses-main'
  ])
})

isolatedTest('a matrix shard whose upload is rejected blocks, though its job passes', async () => {
  const files = {
    ...buildDbtResults('postgres'),
    ...buildDbtResults('snowflake'),
    ...buildDbtResults('bigquery')
  }
  const { github, runWorkflows, readReport } = await createRecipeRepository(['matrix.yml'], files)
  github.fail(
    'POST /twirp/*',
    { status: 400, body: { code: 'invalid_argument', msg: 'quota' } },
    { times: 1 }
  )
  expect(await runWorkflows(1, createPullRequestEvent())).toMatchObject({ code: 1 })
  expect(getEvidenceBlockers(readReport('dq-gate-warehouses'))).toEqual([
    ['missing shard', expect.any(String)]
  ])
})

isolatedTest("a fork's pull request gets its comment from the run that follows", async () => {
  const { github, project, runWorkflows } = await createRecipeRepository(
    ['fork-gate.yml', 'fork-comment.yml'],
    buildDbtResults('dev', true)
  )
  github.openPull({ sha: createSha('a'), repository: FORK })
  const fork = createPullRequestEvent({ fork: true })

  expect(await runWorkflows(1, fork, 'read-only-token')).toMatchObject({ code: 1 })
  expect(github.comments).toEqual([])
  expect(await runWorkflows(2, createWorkflowRunEvent({ id: 1, conclusion: 'failure' }))).toMatchObject({
    code: 0
  })
  expect(getCommentBodies(github)).toEqual([NO_GO])
  expect(getCommentBodies(github)[0]).toContain('dirty.id')

  project.write(buildDbtResults('dev'))
  expect(await runWorkflows(3, fork, 'read-only-token')).toMatchObject({ code: 0 })
  await runWorkflows(4, createWorkflowRunEvent({ id: 3 }))
  expect(getCommentBodies(github)).toEqual([GO])

  // A run that left no report must not leave a go comment.
  await runWorkflows(6, createWorkflowRunEvent({ id: 5, conclusion: 'timed_out' }))
  expect(getCommentBodies(github)).toEqual([NO_GO])
})

isolatedTest(
  'the monorepo gate treats a project as optional only when the path filter excluded it',
  async () => {
    const files = {
      ...buildDbtResults('dev', false, 'finance'),
      ...buildDbtResults('dev', true, 'marketing')
    }
    const { github, project, runWorkflows, readReport } = await createRecipeRepository(
      ['monorepo.yml'],
      files
    )
    const recipe = project.read('.github/workflows/monorepo.yml')
    // act copies the files without their commits.
    const setFilterCommand = (command) =>
      project.write({ '.github/workflows/monorepo.yml': recipe.replace(/git diff [^;]+/, command) })

    setFilterCommand('[ "$project" = marketing ]')
    expect(await runWorkflows(1, createPullRequestEvent())).toMatchObject({ code: 0 })
    expect(getCommentBodies(github)).toEqual([GO])

    setFilterCommand('exit 1')
    await runWorkflows(2, createPullRequestEvent())
    expect(getEvidenceBlockers(readReport('dq-gate-data'))).toEqual([
      ['step skipped', 'reports/finance'],
      ['step skipped', 'reports/marketing']
    ])

    setFilterCommand('false')
    expect(await runWorkflows(3, createPullRequestEvent())).toMatchObject({ code: 1 })
    expect(new Set(readReport('dq-gate-data').blockers.map(({ source }) => source))).toEqual(
      new Set(['marketing/target/run_results.json'])
    )
  }
)
