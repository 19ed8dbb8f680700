import { expect, test } from '@jest/globals'
import { GO, NO_GO } from '../support/comments.ts'
import { CLI, runCli } from '../support/entry-points.ts'
import { executeProcess } from '../support/process.ts'
import { createWorkspace } from '../support/workspace.ts'
import { assertSuccess, runEngine } from './support/engine.ts'
import { getSortedFields } from './support/gate.ts'
import { createDbtVariables, createTeamRepository } from './support/team-repository.ts'

const createCustomersModel = (nullCount) =>
  `select range as id, case when range >= ${nullCount} then 'set' end as email from range(100)`
const createOrdersModel = (rowCount) =>
  `select range as id, customers.id as customer_id from range(${rowCount}) join {{ ref('customers') }} as customers on customers.id = range % 100`

/** customers.email has 3 nulls. "dbt build" would skip the test of orders because of them. */
const createProject = (outputs) => ({
  '.gitignore': 'target\nlogs\n*.duckdb\n.user.yml\n',
  'dbt_project.yml': 'name: shop\nprofile: shop\nmodels: { +materialized: table }\n',
  'profiles.yml': { shop: { target: 'ci', outputs } },
  'models/customers.sql': createCustomersModel(3),
  'models/orders.sql': createOrdersModel(1000),
  'models/regions.sql': 'select 1 as id',
  'models/schema.yml': `models:
  - name: customers
    columns: [{ name: email, data_tests: [not_null] }]
  - name: orders
    columns: [{ name: id, data_tests: [unique] }]
  - name: regions
    columns: [{ name: id, data_tests: [not_null] }]
`
})

/** Returns the exit code, the verdict, and the subjects by category. */
function summarizeRun({ code, report }) {
  const listSubjects = (category) => getSortedFields(report[category], 'subject').flat()
  return [code, report.verdict, listSubjects('blockers'), listSubjects('ratcheted')]
}
const TOLERATED = [0, 'go', [], ['customers.email']]
const BLOCKED = [1, 'no-go', ['customers.email'], []]

test.concurrent(
  'a team adopts the generated workflow on a failing project, and approves a drop in rows',
  async () => {
    const repository = await createTeamRepository(
      createProject({ ci: { type: 'duckdb', path: 'shop.duckdb' } })
    )
    const { cwd } = repository
    const { stdout } = await runCli(['init'], { cwd })
    const ratchetCommand = `node ${CLI} ${/dq-gate (ratchet .+)/.exec(stdout)[1]}`
    await assertSuccess(
      executeProcess('bash', ['-c', ratchetCommand], { cwd: cwd.dir, env: createDbtVariables() })
    )
    const policy = `${cwd.read('dq-gate.yml')}datasets: { orders: { row_count: { change_threshold: 0.5 } } }\n`

    const adoption = await repository.pushPullRequest(1, { 'dq-gate.yml': policy })
    expect(summarizeRun(adoption)).toEqual(TOLERATED)
    expect(summarizeRun(await repository.pushMain(1))).toEqual(TOLERATED)

    const unrelated = await repository.pushPullRequest(2, { 'models/regions.sql': 'select 2 as id' })
    expect([summarizeRun(unrelated), unrelated.comments]).toEqual([TOLERATED, [GO]])

    const worsening = await repository.pushPullRequest(3, { 'models/customers.sql': createCustomersModel(9) })
    expect([summarizeRun(worsening), worsening.comments]).toEqual([BLOCKED, [NO_GO]])

    const purge = await repository.pushPullRequest(4, { 'models/orders.sql': createOrdersModel(400) })
    expect(summarizeRun(purge)).toEqual([1, 'no-go', ['orders'], ['customers.email']])
    const [entry] = /\{ dataset: orders, rows: 400, .*? \}/.exec(purge.comments[0])
    const approved = await repository.pushPullRequest(4, {
      'dq-gate.yml': `${policy}expected_changes:\n  - ${entry}\n`
    })
    expect([summarizeRun(approved), approved.comments]).toEqual([TOLERATED, [GO]])
    expect(summarizeRun(await repository.runMergeQueue(4))).toEqual(TOLERATED)
    expect(summarizeRun(await repository.pushMain(4))).toEqual(TOLERATED)

    // Without the entry, this passes only if 400 rows became the baseline.
    const next = await repository.pushPullRequest(5, {
      'dq-gate.yml': policy,
      'models/regions.sql': 'select 3 as id'
    })
    expect(summarizeRun(next)).toEqual(TOLERATED)
  }
)

test.concurrent(
  'slim CI with no ratchet tests only what a pull request affects, and blocks only what it worsens',
  async () => {
    const warehouse = createWorkspace()
    const createTarget = (schema) => ({ type: 'duckdb', path: warehouse.path('shop.duckdb'), schema })
    const repository = await createTeamRepository(
      createProject({ ci: createTarget('ci'), prod: createTarget('prod') })
    )
    await assertSuccess(runEngine('dbt', ['dbt', 'run', '--target', 'prod'], repository.cwd.dir))
    await runCli(['init', '--slim'], { cwd: repository.cwd })
    expect(summarizeRun(await repository.pushMain())).toEqual(BLOCKED)

    const documentation = await repository.pushPullRequest(1, { 'README.md': 'Shop' })
    expect([summarizeRun(documentation), documentation.report.passed]).toEqual([[0, 'go', [], []], []])

    const worsening = await repository.pushPullRequest(2, { 'models/customers.sql': createCustomersModel(9) })
    expect(summarizeRun(worsening)).toEqual(BLOCKED)

    const improving = await repository.pushPullRequest(2, { 'models/customers.sql': createCustomersModel(2) })
    expect(summarizeRun(improving)).toEqual(TOLERATED)
    expect(getSortedFields(improving.report.passed, 'subject')).toEqual([['orders.id']])
  }
)
