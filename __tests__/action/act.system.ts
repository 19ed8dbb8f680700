import { expect } from '@jest/globals'
import { dump } from 'js-yaml'
import { runAct, isolatedTest } from '../support/act.ts'
import { getCommentBodies, GO, NO_GO } from '../support/comments.ts'
import { startFakeGitHub } from '../support/fake-github.ts'
import { createPullRequestEvent, createSha } from '../support/events.ts'
import { PASSING_RESULTS, FAILING_RESULTS } from '../support/records.ts'
import { createRepository } from '../support/repository.ts'

const ACTION_FILES = ['action.yml', 'dist/action']

const createProject = (job) =>
  createRepository(ACTION_FILES, {
    '.github/workflows/data.yml': dump({
      on: 'pull_request',
      jobs: { gate: { 'runs-on': 'ubuntu-latest', ...job } }
    })
  })
const CHECKOUT = { uses: 'actions/checkout@v7' }

isolatedTest(
  'under act, a no-go comments, uploads and fails the job; the next run updates the comment',
  async () => {
    const github = await startFakeGitHub()
    const project = await createProject({
      steps: [
        CHECKOUT,
        { id: 'engine', run: '! grep -q \'"fail"\' checks.json', 'continue-on-error': true },
        {
          id: 'gate',
          uses: './',
          if: '${{ !cancelled() }}',
          with: { results: 'checks.json: ${{ steps.engine.outcome }}' }
        },
        { run: 'echo "deployed on ${{ steps.gate.outputs.verdict }}"' }
      ]
    })

    project.write(FAILING_RESULTS)
    const failingRun = await runAct(project, github, {
      runId: 1,
      event: createPullRequestEvent({ head: createSha(1) })
    })
    expect(failingRun).toMatchObject({ code: 1, stdout: expect.stringMatching(/Failure - Main \.\//) })
    expect(failingRun.stdout).not.toContain('deployed on')
    expect(getCommentBodies(github)).toEqual([NO_GO])
    expect(JSON.parse(github.artifacts[0].files['report.json'])).toMatchObject({
      verdict: 'no-go',
      blocker_count: 1
    })

    project.write(PASSING_RESULTS)
    github.setHead(createSha(2))
    const passingRun = await runAct(project, github, {
      runId: 2,
      event: createPullRequestEvent({ head: createSha(2) })
    })
    expect(passingRun).toMatchObject({ code: 0, stdout: expect.stringContaining('| deployed on go') })
    expect(getCommentBodies(github)).toEqual([GO])
    expect(github.artifacts).toHaveLength(2)
  }
)

isolatedTest('under act, each matrix job and each step has its own comment and artifact', async () => {
  const github = await startFakeGitHub()
  const createGateStep = () => ({ uses: './', with: { results: 'checks.json' } })
  const project = await createProject({
    strategy: { matrix: { warehouse: ['eu', 'us'] } },
    steps: [CHECKOUT, createGateStep(), createGateStep()]
  })
  project.write(PASSING_RESULTS)
  expect(
    await runAct(project, github, { runId: 1, event: createPullRequestEvent({ head: createSha(1) }) })
  ).toMatchObject({
    code: 0
  })
  expect(getCommentBodies(github)).toEqual([GO, GO, GO, GO])
  expect(github.artifacts).toHaveLength(4)
})

isolatedTest("under act, this repository's example workflow passes", async () => {
  const github = await startFakeGitHub()
  const project = await createRepository([
    ...ACTION_FILES,
    '.github/workflows/example.yml',
    'examples/shop/results'
  ])
  expect(
    await runAct(project, github, { runId: 1, event: createPullRequestEvent({ head: createSha(1) }) })
  ).toMatchObject({
    code: 0
  })
  expect(getCommentBodies(github)).toEqual([NO_GO])
  expect(github.artifacts).toMatchObject([{ name: 'dq-gate-example-shop' }])
})
