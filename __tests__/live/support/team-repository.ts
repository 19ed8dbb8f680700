import { join } from 'node:path'
import { load } from 'js-yaml'
import { runAction } from '../../support/entry-points.ts'
import { createMergeGroupEvent, createPullRequestEvent, createPushEvent } from '../../support/events.ts'
import { startFakeGitHub } from '../../support/fake-github.ts'
import { executeProcess } from '../../support/process.ts'
import { createRepository } from '../../support/repository.ts'
import { createWorkspace } from '../../support/workspace.ts'
import { createEngineVariables } from './engine.ts'

const FILE_STATUSES = { A: 'added', M: 'modified', D: 'removed' }

export const createDbtVariables = (variables) =>
  createEngineVariables({ PATH: `${join(process.env.ENGINES, 'dbt/bin')}:${process.env.PATH}`, ...variables })

async function runGit({ dir }, ...args) {
  const identity = ['-c', 'user.name=dq-gate', '-c', 'user.email=dq-gate@example.com']
  const { code, stdout, stderr } = await executeProcess('git', [...identity, ...args], { cwd: dir })
  if (code !== 0) throw new Error(stderr)
  return stdout
}

/** Runs the job of the checkout's workflow as the runner does. The engine is installed already. */
async function runWorkflow(cwd, event, github, variables) {
  const workflow = load(cwd.read('.github/workflows/dq-gate.yml'))
  if (!(event.name in workflow.on)) throw new Error(`The workflow does not run on ${event.name}.`)
  const { steps } = workflow.jobs['data-quality']
  const runner = createWorkspace({ env: '' })
  const env = createDbtVariables(variables)
  const baseStep = steps.find((step) => step.env?.BASE_COMMIT)
  if (baseStep?.if.includes(`'${event.name}'`)) {
    const BASE_COMMIT = event.payload.merge_group?.base_sha ?? /'(.+)'/.exec(baseStep.env.BASE_COMMIT)[1]
    await executeProcess('bash', ['-ec', baseStep.run], {
      cwd: cwd.dir,
      env: { ...env, BASE_COMMIT, RUNNER_TEMP: runner.dir, GITHUB_ENV: runner.path('env') }
    })
  }
  for (const [, name, value] of runner.read('env').matchAll(/^(\w+)=(.*)/gm)) env[name] = value
  return runAction(steps.at(-1).with, { cwd, event, github, env, job: 'data-quality' })
}

/** A git repository on the fake GitHub. Each event runs the committed workflow in a new clone. */
export async function createTeamRepository(files, variables) {
  const github = await startFakeGitHub()
  const cwd = await createRepository([], files)
  const resolveRevision = async (revision) => (await runGit(cwd, 'rev-parse', revision)).trim()
  await runGit(cwd, 'branch', '--move', 'main')

  async function runEvent(event, sha) {
    const clone = createWorkspace()
    await runGit(clone, 'clone', cwd.dir, '.')
    await runGit(clone, 'checkout', sha)
    return runWorkflow(clone, { ...event, env: { ...event.env, GITHUB_SHA: sha } }, github, variables)
  }

  /** Creates the merge commit of `branch` into main, and describes it to the fake. */
  async function createMergeCommit(branch) {
    const [base, head] = [await resolveRevision('main'), await resolveRevision(branch)]
    await runGit(cwd, 'checkout', '--detach', base)
    await runGit(cwd, 'merge', '--no-ff', '--no-edit', head)
    const diff = await runGit(cwd, 'diff', '--name-status', '--no-renames', base, 'HEAD')
    const files = [...diff.matchAll(/^(\w)\t(.+)/gm)].map(([, code, filename]) => ({
      filename,
      status: FILE_STATUSES[code]
    }))
    const baseFiles = {}
    for (const path of (await runGit(cwd, 'ls-tree', '-r', '--name-only', base)).trim().split('\n'))
      baseFiles[path] = await runGit(cwd, 'show', `${base}:${path}`)
    github.changes = { base, head, files, baseFiles }
    return { base, head, sha: await resolveRevision('HEAD') }
  }

  return {
    cwd,
    github,
    /** Commits `changedFiles` and the working tree to the branch of pull request `number`, and runs its check. */
    async pushPullRequest(number, changedFiles = {}) {
      const branch = `pull-${number}`
      await runGit(cwd, 'checkout', ...(github.pulls.has(number) ? [branch] : ['-b', branch, 'main']))
      cwd.write(changedFiles)
      await runGit(cwd, 'add', '.')
      await runGit(cwd, 'commit', '--message', 'Change')
      const { base, head, sha } = await createMergeCommit(branch)
      github.setHead(head, number)
      const event = createPullRequestEvent({ head, number })
      event.payload.pull_request.base.sha = base
      const result = await runEvent(event, sha)
      return {
        ...result,
        comments: github.comments.filter(({ issue }) => issue === number).map(({ body }) => body)
      }
    },
    async runMergeQueue(number) {
      const { base, sha } = await createMergeCommit(`pull-${number}`)
      const event = createMergeGroupEvent({ head: sha })
      event.payload.merge_group.base_sha = base
      return runEvent(event, sha)
    },
    /** Commits the working tree to main, or merges pull request `number`, and runs the push event. */
    async pushMain(number) {
      await runGit(cwd, 'checkout', 'main')
      await runGit(cwd, 'add', '.')
      await runGit(
        cwd,
        ...(number ? ['merge', '--no-ff', '--no-edit', `pull-${number}`] : ['commit', '-m', 'Change'])
      )
      const head = await resolveRevision('main')
      return runEvent(createPushEvent({ head }), head)
    }
  }
}
