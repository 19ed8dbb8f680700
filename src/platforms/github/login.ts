import { type Octokit, tryRequest } from './api.ts'

const WORKFLOW_BOT = 'github-actions[bot]'

/** REST returns the login of a user token. That of an app token, such as the workflow's, needs GraphQL. */
export async function fetchOwnLogin(octokit: Octokit): Promise<string> {
  const user = await tryRequest(octokit.rest.users.getAuthenticated())
  if (user) return user.data.login
  const app = await tryRequest(
    octokit.graphql<{ viewer?: { login?: string } } | undefined>('{ viewer { login } }')
  )
  return app?.viewer?.login?.replace(/(\[bot\])?$/, '[bot]') ?? WORKFLOW_BOT
}
