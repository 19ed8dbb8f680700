import { join } from 'node:path'
import { generateDbtProject } from './dbt-project.ts'
import { createActionCommand, type Command, compareCommands, createTempDirectory } from './measure.ts'

type Variables = Record<string, string>

interface Fakes {
  startFakeGitHub: () => Promise<{ artifacts: unknown[]; comments: unknown[]; close: () => void }>
  getServiceVariables: (github: unknown, runId: number, attempt: number) => Variables
  createPullRequestEvent: () => { name: string; payload: unknown; env: Variables }
}

const importTestSupport = (name: string): Promise<object> => import(`../../__tests__/support/${name}.ts`)

/** Measures the typical run: on a pull request, with the history lookup, the comment and the artifact. */
export async function measureDelivery(): Promise<void> {
  const modules = await Promise.all(['fake-github', 'runner', 'events'].map(importTestSupport))
  const { startFakeGitHub, getServiceVariables, createPullRequestEvent } = Object.assign(
    {},
    ...modules
  ) as Fakes
  const event = createPullRequestEvent()
  for (const testCount of [250, 20_000]) {
    const github = await startFakeGitHub()
    const { directory } = generateDbtProject(testCount)
    const inputs = { results: 'run_results.json', 'max-age': 'off' }
    const gate = createActionCommand('comment, history and artifact', directory, {
      ...inputs,
      artifact: 'report',
      'github-token': 'workflow-token'
    })
    const deliveryCommand: Command = {
      ...gate,
      goal: { time: 1.7 },
      env: {
        ...gate.env,
        ...event.env,
        ...getServiceVariables(github, 1, 1),
        GITHUB_RUN_ID: '1',
        GITHUB_EVENT_NAME: event.name,
        GITHUB_EVENT_PATH: join(createTempDirectory({ 'event.json': event.payload }), 'event.json')
      },
      prepare: () => {
        gate.prepare?.()
        github.artifacts.length = 0
        github.comments.length = 0
      }
    }
    const title = `${testCount.toLocaleString('en')} dbt tests through the action`
    await compareCommands(
      title,
      createActionCommand('no token, no artifact', directory, inputs),
      [deliveryCommand],
      testCount > 1000 ? 5 : 11
    )
    github.close()
    if (github.comments.length !== 1 || github.artifacts.length !== 1)
      throw new Error(
        `Expected 1 comment and 1 artifact, found ${github.comments.length} and ${github.artifacts.length}.`
      )
  }
}
