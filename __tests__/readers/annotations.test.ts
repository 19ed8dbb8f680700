import { expect, test } from '@jest/globals'
import { captureAnnotationLog } from '../support/annotations.ts'
import { createDbtArtifacts, createFailedTest } from '../support/dbt-project.ts'
import { runAction } from '../support/entry-points.ts'
import { evaluateChecks, createRecord } from '../support/policy.ts'
import { parseCommands } from '../support/runner.ts'

const createLocatedRecords = (recordCount, dataset, status, fields) =>
  Array.from({ length: recordCount }, (_, index) =>
    createRecord(`${dataset}.c${index}`, status, {
      location: { file: `${dataset}.py`, line: index + 1 },
      ...fields
    })
  )

test('in a monorepo, the annotation and the link point to the same line', async () => {
  const files = {
    'data/shop/dbt_project.yml': 'name: shop',
    'data/shop/models/schema.yml':
      'models:\n  - name: orders\n    columns:\n      - name: id\n        data_tests:\n          - unique\n',
    ...createDbtArtifacts(
      createFailedTest('unique_orders_id', 'unique', 'orders', 'id', {
        failures: 3,
        meta: { owner: '@acme/orders' }
      }),
      'data/shop/target'
    )
  }
  const step = await runAction({ results: 'data/shop/target', 'max-age': 'off', artifact: 'none' }, { files })
  expect(step.commands.filter(({ properties }) => properties)).toEqual([
    {
      name: 'error',
      properties: 'title=unique on orders.id,file=data/shop/models/schema.yml,line=6',
      message:
        '3 values repeat. Unrelated to this pull request\nOwner: @acme/orders\nRerun: dbt test --select unique_orders_id --project-dir data/shop'
    }
  ])
  expect(step.github.comments[0].body).toContain(
    `/blob/${step.report.commit}/data/shop/models/schema.yml#L6)`
  )
})

test("annotations stay within the runner's limits, and include the verdict", async () => {
  const message = 'word '.repeat(2000)
  const files = {
    'out.json': [
      ...createLocatedRecords(30, 'orders', 'fail', { message }),
      ...createLocatedRecords(30, 'items', 'warn')
    ]
  }
  const { errors, warnings } = await runAction(
    { results: 'out.json', 'github-token': '', artifact: 'none' },
    { files }
  )
  expect([errors.length, warnings.length]).toEqual([10, 6])
  expect(errors[0]).toContain('verdict: NO-GO')
  expect(Math.max(...errors.map(({ length }) => length))).toBeLessThanOrEqual(4096)
})

test('50 errors with the same cause do not displace another failure', async () => {
  const report = await evaluateChecks([
    ...createLocatedRecords(50, 'a', 'error', { message: 'No connection' }),
    ...createLocatedRecords(1, 'z', 'fail')
  ])
  expect(report.blockers.at(-1).dataset).toBe('z')
  expect(parseCommands(captureAnnotationLog(report))[1].properties).toContain('file=z.py')
})

test('a tolerated failure, or one outside the repository, is not annotated', async () => {
  const externalRecord = createRecord('b.c', 'fail', { location: { file: '../b.py' } })
  expect(
    captureAnnotationLog(
      await evaluateChecks([...createLocatedRecords(1, 'a', 'fail', { ratchet: true }), externalRecord])
    )
  ).toBe('')
})
