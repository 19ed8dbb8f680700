import { expect } from '@jest/globals'
import { startFakeGitHub } from './fake-github.ts'
import { runAction } from './entry-points.ts'

export const GO = expect.stringContaining('verdict: GO')
export const NO_GO = expect.stringContaining('verdict: NO-GO')

export const getCommentBodies = ({ comments }) => comments.map(({ body }) => body)

/** One pull request for consecutive runs: `runGate(files)` runs the action on checks.json, with no artifact. */
export async function setUpPullRequest(common = {}, execute = undefined) {
  const github = await startFakeGitHub()
  const runGate = (files, { inputs, ...options } = {}) =>
    runAction(
      { results: 'checks.json', artifact: 'none', ...common, ...inputs },
      { files, github, execute, ...options }
    )
  return { github, runGate }
}
