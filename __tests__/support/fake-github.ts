import { addApi } from './fake/api.ts'
import { addArtifacts } from './fake/artifacts.ts'
import { addIssues } from './fake/issues.ts'
import { addPulls } from './fake/pulls.ts'
import { addRuns } from './fake/runs.ts'
import { startServer } from './fake/server.ts'
import { registerCleanup } from './cleanup.ts'
import { addCommits } from './fake/commits.ts'

export { REPOSITORY } from './fake/api.ts'
export { ARTIFACT_SERVICE } from './fake/artifacts.ts'
export { faults } from './fake/faults.ts'
export { PULL_NUMBER } from './fake/pulls.ts'

/**
 * GitHub's API and artifact service on loopback, closed when the test file ends.
 *
 *   github.comments, github.artifacts, github.runs             stored objects
 *   github.requests('POST /repos/*')                           received requests
 *   github.fail('POST *', faults.serverError(), { times: 1 })  an injected failure
 *   github.rest('GET /issues/:number', handler)                another API route
 *   github.route('POST /slack', handler)                       another service
 */
export async function startFakeGitHub() {
  const github = await startServer()
  registerCleanup(github.close)
  for (const add of [addApi, addPulls, addCommits, addArtifacts, addRuns, addIssues]) add(github)
  return github
}
