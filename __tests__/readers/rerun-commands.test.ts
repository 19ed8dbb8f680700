import { chmodSync } from 'node:fs'
import { expect, test } from '@jest/globals'
import { COMMENT_BYTES, renderMarkdown } from '../../src/reporters/markdown/index.ts'
import { createDbtArtifacts, createFailedTest } from '../support/dbt-project.ts'
import { createDbtTarget, runGateOnFiles, runGateInDirectory } from '../support/fixtures.ts'
import { findElements, parseMarkdown, getTextContent } from '../support/markup.ts'
import { executeProcess } from '../support/process.ts'
import { createWorkspace } from '../support/workspace.ts'

const createNamedTest = (name) => createFailedTest(name, 'unique', 'orders', 'id')
const getRerunCommand = async (nodes) => (await runGateOnFiles(createDbtArtifacts(nodes))).blockers[0].rerun

test.each([
  ['test.shop.unique_orders_id.fed79b3a6e', 'dbt test --select unique_orders_id'],
  ['test.shop.orders.id.set.fed79b3a6e', 'dbt test --select orders.id.set'],
  ['test.shop.no_gaps', 'dbt test --select no_gaps'],
  ['unit_test.shop.orders.sums_up', 'dbt test --select orders,sums_up'],
  ['model.shop.orders.v2', 'dbt build --select orders.v2'],
  ['seed.shop.countries', 'dbt build --select countries'],
  ['operation.shop.shop-on-run-end-0', undefined]
])('%s is rerun by %s', async (id, command) =>
  expect(await getRerunCommand({ [id]: { status: 'error' } })).toBe(command)
)

test("a stale source is rerun by dbt's freshness command", async () => {
  const { blockers } = await runGateOnFiles(createDbtTarget('freshness'))
  const { dataset, rerun } = blockers.find(({ kind }) => kind === 'freshness')
  expect(rerun).toBe(`dbt source freshness --select source:${dataset}`)
})

test.each(['--full-refresh', '*', 'orders+', 'a b', 'a\nb', 'tag:pii'])(
  'there is no command for %j, which dbt would not parse as one node name',
  async (name) => expect(await getRerunCommand(createNamedTest(name))).toBeUndefined()
)

/** Runs the comment's rerun command with a stub dbt that prints its working directory and arguments. */
async function executeRerunCommand(project, name, files) {
  const cwd = createWorkspace({
    'bin/dbt': '#!/bin/sh\nprintf "%s\\n" "$PWD" "$@"',
    [`${project}/dbt_project.yml`]: 'name: shop',
    ...createDbtArtifacts(createNamedTest(name), 'downloaded'),
    ...files
  })
  chmodSync(cwd.path('bin/dbt'), 0o755)
  const comment = renderMarkdown(await runGateInDirectory(cwd.dir, 'downloaded'), { maxBytes: COMMENT_BYTES })
  const command = findElements(parseMarkdown(comment), 'li')
    .map((item) => getTextContent(item))
    .find((text) => text.startsWith('Rerun: '))
    .slice('Rerun: '.length)
  const env = { PATH: cwd.path('bin') }
  const { stdout, stderr } = await executeProcess('/bin/sh', ['-c', command], { cwd: cwd.dir, env })
  expect(stderr).toBe('')
  return stdout.replace(cwd.dir, '.').trimEnd().split('\n')
}

test.each([
  ['data/shop', 'unique_orders_id'],
  ["the shop's data", "it's"],
  ['$(echo x) `echo y` $HOME', '$(echo)`echo`$HOME'],
  ['a; echo b | c & d > e', 'a;b|c&d>e"#!~'],
  ['données *', '語']
])('the directory %j and the test %j are passed to dbt unchanged', async (project, name) => {
  expect(await executeRerunCommand(project, name)).toEqual([
    '.',
    'test',
    '--select',
    name,
    '--project-dir',
    project
  ])
  // With --project-dir, dbt would not find this profile.
  const profile = { [`${project}/profiles.yml`]: '' }
  expect(await executeRerunCommand(project, name, profile)).toEqual([
    `./${project}`,
    'test',
    '--select',
    name
  ])
})

test('a directory that starts with a hyphen is not parsed as an option', async () =>
  expect(await executeRerunCommand('-old', 'a', { '-old/profiles.yml': '' })).toEqual([
    './-old',
    'test',
    '--select',
    'a'
  ]))
