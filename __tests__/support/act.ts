import { networkInterfaces } from 'node:os'
import { test } from '@jest/globals'
import { executeProcess } from './process.ts'
import { createWorkflowRun } from './fake/runs.ts'
import { getServiceVariables } from './runner.ts'
import { createWorkspace } from './workspace.ts'

// scripts/system-test makes the namespace. Outside it, act would connect to an address on the internet.
const isIsolated = Object.values(networkInterfaces()).every((addresses) => addresses[0].internal)
export const isolatedTest = isIsolated ? test : test.skip

/** Runs the workflows of a repository that an event starts. `actions` maps `owner/repo@ref` to a directory. */
export function runAct(project, github, { runId, event, actions = {}, token = 'workflow-token', env }) {
  github.runs.set(runId, createWorkflowRun(event))
  const home = createWorkspace({ 'event.json': event.payload })
  const variables = { ...getServiceVariables(github, runId), GITHUB_RUN_ID: runId }
  const args = [
    [event.name, '--eventpath', home.path('event.json'), '--platform', 'ubuntu-latest=-self-hosted'],
    ['--action-offline-mode', '--no-cache-server', '--cache-server-addr', '127.0.0.1'],
    ['--artifact-server-addr', '127.0.0.1', '--secret', `GITHUB_TOKEN=${token}`],
    ...Object.entries(variables).map(([name, value]) => ['--env', `${name}=${value}`]),
    ...Object.entries(actions).map(([name, directory]) => ['--local-repository', `${name}=${directory}`])
  ]
  return executeProcess(process.env.ACT, args.flat(), {
    cwd: project.dir,
    env: {
      HOME: home.dir,
      ACT_DISABLE_VERSION_CHECK: '1',
      DOCKER_HOST: `unix://${home.path('none.sock')}`,
      ...env
    }
  })
}
