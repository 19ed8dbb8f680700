import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '@jest/globals'
import { load } from 'js-yaml'
import { runCli } from '../support/entry-points.ts'
import { ROOT } from '../support/process.ts'
import { validateWorkflow } from '../support/workflow.ts'

const readProjectFile = (path) => readFileSync(join(ROOT, path), 'utf8')

// actionlint does not know this action's inputs.
test.each(readdirSync(join(ROOT, 'examples/workflows')))(
  '%s agrees with action.yml, and is in the docs',
  (name) => {
    expect(validateWorkflow(load(readProjectFile(`examples/workflows/${name}`)))).toEqual([])
    expect(readProjectFile('docs/recipes.md')).toContain(`(../examples/workflows/${name})`)
  }
)

const README_WORKFLOW = load(/^```yaml\n([^]*?)^```/m.exec(readProjectFile('README.md'))[1])
const RECIPES = readdirSync(join(ROOT, 'examples/workflows'))
  .map((name) => load(readProjectFile(`examples/workflows/${name}`)))
  .concat(README_WORKFLOW)

test("the README's workflow is the one that init writes", async () => {
  const ci = { type: 'postgres', password: "{{ env_var('DBT_PASSWORD') }}" }
  const files = {
    'dbt_project.yml': 'profile: shop',
    'packages.yml': '',
    'profiles.yml': { shop: { outputs: { ci } } }
  }
  const { cwd } = await runCli(['init'], { files })
  const trimText = (workflow) => JSON.parse(JSON.stringify(workflow, (_, value) => value?.trim?.() ?? value))
  expect(trimText(load(cwd.read('.github/workflows/dq-gate.yml')))).toEqual(trimText(README_WORKFLOW))
})

test('no two jobs of the recipes have the same name, which would make a required check ambiguous', () => {
  const jobNames = RECIPES.flatMap(({ jobs }) => Object.entries(jobs).map(([id, { name = id }]) => name))
  expect(jobNames).toEqual([...new Set(jobNames)])
})

test('no concurrency group cancels a waiting run', () => {
  const groups = [...RECIPES, load(readProjectFile('.github/workflows/release.yml'))]
    .flatMap((workflow) => [workflow, ...Object.values(workflow.jobs)])
    .flatMap(({ concurrency }) => concurrency ?? [])
  expect(new Set(groups.map(({ queue }) => queue))).toEqual(new Set(['max']))
})
