import type { Environment } from '../../model/platform.ts'
import type { RunIdentity } from '../../model/run-identity.ts'

/**
 * For each CI system: the run's number, which a re-run keeps, and the scope within which that number increases.
 * CircleCI's is a pipeline value, which the job must export.
 */
const RUN_VARIABLES = [
  { system: 'github', id: 'GITHUB_RUN_ID', scope: 'GITHUB_REPOSITORY', attempt: 'GITHUB_RUN_ATTEMPT' },
  { system: 'gitlab', id: 'CI_PIPELINE_ID', scope: 'CI_PROJECT_ID' },
  { system: 'circleci', id: 'CIRCLE_PIPELINE_NUMBER', scope: 'CIRCLE_PROJECT_ID' },
  { system: 'buildkite', id: 'BUILDKITE_BUILD_NUMBER', scope: 'BUILDKITE_PIPELINE_ID' },
  { system: 'bitbucket', id: 'BITBUCKET_BUILD_NUMBER', scope: 'BITBUCKET_REPO_UUID' },
  { system: 'azure', id: 'BUILD_BUILDID', scope: 'SYSTEM_TEAMPROJECTID' },
  { system: 'travis', id: 'TRAVIS_BUILD_ID', scope: 'TRAVIS_REPO_SLUG' }
]

/** CircleCI, Jenkins, Buildkite and Bitbucket can repeat an old build under a new number. */
const RENUMBERING_VARIABLES = ['CIRCLECI', 'JENKINS_URL', 'BUILDKITE', 'BITBUCKET_COMMIT']

export const canRenumberRuns = (env: Environment): boolean => RENUMBERING_VARIABLES.some((name) => env[name])

const parsePositiveInteger = (text = ''): number | undefined =>
  /^[1-9]\d{0,14}$/.test(text) ? Number(text) : undefined

/** Undefined in a shell, and on a CI system that gives a re-run a new number. */
export function readRunIdentity(env: Environment): RunIdentity | undefined {
  for (const variables of RUN_VARIABLES) {
    const id = parsePositiveInteger(env[variables.id])
    if (id === undefined) continue
    const attempt = parsePositiveInteger(variables.attempt && env[variables.attempt])
    return { scope: `${variables.system}:${env[variables.scope] ?? ''}`, id, attempt }
  }
  return undefined
}
