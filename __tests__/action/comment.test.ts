import { describe, expect, test } from '@jest/globals'
import { getCommentBodies, setUpPullRequest, GO, NO_GO } from '../support/comments.ts'
import { createPullRequestEvent, createPushEvent, createSha } from '../support/events.ts'
import { PASSING_RESULTS, FAILING_RESULTS } from '../support/records.ts'
import { executeInProcess } from '../support/retry.ts'

test('one comment is posted, and the next run updates it', async () => {
  const { github, runGate } = await setUpPullRequest({}, executeInProcess)
  await runGate(FAILING_RESULTS)
  expect(github.comments).toMatchObject([{ issue: 7, body: NO_GO }])
  const { runId } = await runGate(PASSING_RESULTS)
  expect(getCommentBodies(github)).toEqual([GO])
  expect(github.comments[0].body).toContain(`/acme/shop/actions/runs/${runId})`)
})

test('the comment is found past the first page', async () => {
  const { github, runGate } = await setUpPullRequest({}, executeInProcess)
  for (let index = 0; index < 230; index++) github.addComment('octocat', `Comment ${index}`)
  await runGate(FAILING_RESULTS)
  await runGate(PASSING_RESULTS)
  expect(getCommentBodies(github).slice(230)).toEqual([GO])
})

test.each(['workflow-token', 'app-token', 'user-token'])(
  "with the %s, a marker pasted in someone else's comment is ignored",
  async (token) => {
    const { github, runGate } = await setUpPullRequest({ 'github-token': token }, executeInProcess)
    await runGate(PASSING_RESULTS)
    const [{ body, user }] = github.comments.splice(0)
    const others = ['hubot', 'github-actions', 'github-actions[bot]'].filter((login) => login !== user.login)
    const pasted = [...others.map((login) => [login, body]), [user.login, `Quoting:\n${body}`]]
    for (const comment of pasted) github.addComment(...comment)
    await runGate(PASSING_RESULTS)
    await runGate(FAILING_RESULTS)
    expect(getCommentBodies(github)).toEqual([...pasted.map(([, text]) => text), NO_GO])
  }
)

test('if GraphQL denies the viewer query, the workflow bot is assumed', async () => {
  const { github, runGate } = await setUpPullRequest({}, executeInProcess)
  github.fail('POST /graphql', { body: { errors: [{ message: 'Resource not accessible by integration' }] } })
  await runGate(FAILING_RESULTS)
  await runGate(PASSING_RESULTS)
  expect(getCommentBodies(github)).toEqual([GO])
})

test('when two runs have raced and both posted, no stale go is left', async () => {
  const { github, runGate } = await setUpPullRequest({}, executeInProcess)
  await runGate(PASSING_RESULTS)
  github.addComment('github-actions[bot]', github.comments[0].body)
  await runGate(FAILING_RESULTS)
  expect(getCommentBodies(github)).toEqual([NO_GO])
})

test('a comment deleted during the run is posted again', async () => {
  const { github, runGate } = await setUpPullRequest({}, executeInProcess)
  await runGate(PASSING_RESULTS)
  const listed = github.comments.splice(0)
  github.fail('GET */comments', { body: listed }, { times: 1 })
  expect((await runGate(FAILING_RESULTS)).warnings).toEqual([])
  expect(getCommentBodies(github)).toEqual([NO_GO])
})

test('a push makes no API call, and pull_request_target comments', async () => {
  const { github, runGate } = await setUpPullRequest({}, executeInProcess)
  await runGate(FAILING_RESULTS, { event: createPushEvent() })
  expect(github.requests()).toEqual([])
  await runGate(FAILING_RESULTS, { event: createPullRequestEvent({ name: 'pull_request_target' }) })
  expect(getCommentBodies(github)).toEqual([NO_GO])
})

describe('runs that finish out of order', () => {
  const createRunOptions = (digit, runId) => ({
    event: createPullRequestEvent({ head: createSha(digit) }),
    runId
  })

  test.each([
    ['a re-run of an older commit leaves the comment', 2, createRunOptions(1, 10), NO_GO],
    ['it also does when the head has changed again', 3, createRunOptions(1, 10), NO_GO],
    ['a newer commit replaces it, even if the head has changed again', 4, createRunOptions(3, 30), GO],
    ['a re-run of the same commit replaces it', 2, { ...createRunOptions(2, 20), attempt: 2 }, GO],
    ['an older commit replaces it once it is the head again', 1, createRunOptions(1, 10), GO]
  ])('%s', async (_, head, laterRun, expected) => {
    const { github, runGate } = await setUpPullRequest({}, executeInProcess)
    await runGate(FAILING_RESULTS, createRunOptions(2, 20))
    github.setHead(createSha(head))
    expect(await runGate(PASSING_RESULTS, laterRun)).toMatchObject({ code: 0, warnings: [] })
    expect(getCommentBodies(github)).toEqual([expected])
  })
})

describe('comment modes', () => {
  test('on-failure posts only a no-go, and then keeps it up to date', async () => {
    const { github, runGate } = await setUpPullRequest({ comment: 'on-failure' }, executeInProcess)
    await runGate(PASSING_RESULTS)
    expect(getCommentBodies(github)).toEqual([])
    await runGate(FAILING_RESULTS)
    expect(getCommentBodies(github)).toEqual([NO_GO])
    await runGate(PASSING_RESULTS)
    expect(getCommentBodies(github)).toEqual([GO])
  })

  test('never posts nothing, but does not leave a stale go comment', async () => {
    const { github, runGate } = await setUpPullRequest({ comment: 'never' }, executeInProcess)
    await runGate(FAILING_RESULTS)
    expect(getCommentBodies(github)).toEqual([])
    await runGate(PASSING_RESULTS, { inputs: { comment: 'always' } })
    await runGate(FAILING_RESULTS)
    expect(getCommentBodies(github)).toEqual([NO_GO])
  })
})
