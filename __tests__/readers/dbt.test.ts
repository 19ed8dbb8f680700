import { describe, expect, test } from '@jest/globals'
import {
  createDbtTarget,
  getEvidenceBlockerNames,
  editFixture,
  runGateOnFiles,
  runGateOnFixture,
  selectFields
} from '../support/fixtures.ts'

const runGateOnDbt = (name, edit, results, options) =>
  runGateOnFiles(createDbtTarget(name, edit), results, options)

describe('run_results.json', () => {
  test('a failing test yields a complete record', async () => {
    const report = await runGateOnDbt('build')
    expect(report.blockers).toMatchObject([
      {
        check_id: 'dbt.test.real.unique_dirty_id.542d44f181',
        engine: 'dbt',
        subject: 'dirty.id',
        status: 'fail',
        severity: 'error',
        failures: 2,
        message: '2 values repeat',
        owner: '@acme/orders',
        name: 'unique',
        kind: 'uniqueness',
        dataset: 'dirty',
        column: 'id',
        location: { file: 'models/s.yml' },
        source: 'target/run_results.json'
      }
    ])
    expect(selectFields(report.warnings, 'subject', 'status', 'message')).toEqual([
      ['dirty.status', 'warn', '1 distinct value is not accepted']
    ])
    expect(report.passed).toHaveLength(3)
    expect(report.exitCode).toBe(1)
  })

  test('tests on a source take its name and owner, and a relationship names the other table', async () => {
    expect(
      selectFields((await runGateOnDbt('source-tests')).blockers, 'subject', 'owner', 'message')
    ).toEqual([
      ['raw.orders.id', '@acme/ingest', '2 values repeat'],
      ['raw.orders.customer_id', '@acme/ingest', '4 rows have no match in raw.customers']
    ])
  })

  test('each version of a model is a dataset', async () => {
    expect(selectFields((await runGateOnDbt('versioned')).blockers, 'subject')).toEqual([
      ['dim_v1.id'],
      ['dim_v2.id']
    ])
  })

  test('models and tests with execution errors block, with no count', async () => {
    const report = await runGateOnDbt('errors')
    const logReference = "See dbt's log for the full error."
    expect(selectFields(report.blockers, 'subject', 'kind', 'status', 'failures', 'message')).toEqual([
      [
        'bad_cast',
        'execution',
        'error',
        undefined,
        `A value could not be converted to type INT32. ${logReference}`
      ],
      ['bad_col', 'execution', 'error', undefined, `Column nope does not exist. ${logReference}`],
      [
        'tested',
        'logic',
        'error',
        undefined,
        `A value could not be converted to type INT32. ${logReference}`
      ],
      ['tested.nope', 'completeness', 'error', undefined, `Column nope does not exist. ${logReference}`]
    ])
    expect(report.skipped).toHaveLength(2)
  })

  test.each([
    ['operation.real.real-on-run-end-0', 'error', 'no-go'],
    ['model.real.mart', 'partial success', 'no-go'],
    ['model.real.mart', 'no-op', 'go'],
    ['model.real.mart', 'reused', 'go'],
    ['model.real.mart', 'skipped', 'go'],
    ['unit_test.real.mart.totals', 'fail', 'no-go'],
    ['unit_test.real.mart.totals', 'Pass', 'go']
  ])('%s with status %s is a %s', async (unique_id, status, verdict) => {
    const report = await runGateOnDbt('build', ({ result, row }) => {
      row('unique_dirty').status = 'pass'
      result.results.push({ unique_id, status, failures: 0, message: 'actual | LEAK-1' })
    })
    expect([report.verdict, getEvidenceBlockerNames(report)]).toEqual([verdict, []])
    expect(JSON.stringify(report)).not.toContain('LEAK-1')
  })

  test('a warning that --warn-error promoted blocks', async () => {
    const report = await runGateOnDbt('build', ({ row }) => (row('accepted_values').status = 'fail'))
    expect(selectFields(report.blockers, 'name', 'severity')).toContainEqual(['accepted_values', 'error'])
  })

  test('a pass under a threshold has no count, because dbt always reports 0', async () => {
    const report = await runGateOnDbt('build', ({ node }) => (node('not_null_clean').config.warn_if = '>10'))
    expect(selectFields(report.passed, 'subject', 'failures').slice(0, 2)).toEqual([
      ['clean.id', undefined],
      ['dirty.id', 0]
    ])
  })

  test('without a manifest the tests are still evaluated, and a note lists the missing fields', async () => {
    const report = await runGateOnFixture('dbt/build.json')
    expect(selectFields(report.blockers, 'kind', 'failures', 'subject')).toEqual([
      ['uniqueness', 2, undefined]
    ])
    expect(report.notes).toEqual([expect.stringContaining('no manifest.json')])
  })

  test('a retry has a note that its results are partial', async () => {
    expect((await runGateOnDbt('retry')).notes).toEqual([expect.stringContaining('"dbt retry"')])
  })
})

describe('the manifest', () => {
  const owners = ['test', 'column', 'model', 'group']
  test.each(owners)("the %s's owner takes precedence over the remaining levels", async (first) => {
    const hasOwner = (level) => owners.indexOf(level) >= owners.indexOf(first)
    const createMeta = (level) => (hasOwner(level) ? { owner: level } : {})
    const report = await runGateOnDbt('build', ({ manifest, node }) => {
      manifest.groups = { 'group.real.sales': { name: 'sales', owner: { name: 'group' } } }
      node('unique_dirty').config.meta = createMeta('test')
      Object.assign(node('model.real.dirty'), {
        meta: {},
        config: { meta: createMeta('model'), group: 'sales' },
        columns: { id: { meta: createMeta('column') } }
      })
    })
    expect(report.blockers[0].owner).toBe(first)
  })

  test("a test has its model's tags too", async () => {
    const report = await runGateOnDbt('build', ({ node }) => {
      node('unique_dirty').tags = ['keys']
      node('model.real.dirty').tags = ['finance']
    })
    expect(report.blockers[0].tags).toEqual(['keys', 'finance'])
  })

  test('may contain a bare NaN', async () => {
    const files = createDbtTarget('build')
    files['target/manifest.json'] = JSON.stringify(files['target/manifest.json']).replace('{', '{"low":NaN,')
    expect(selectFields((await runGateOnFiles(files)).blockers, 'subject')).toEqual([['dirty.id']])
  })

  test('blocks when it is truncated', async () => {
    const files = { ...createDbtTarget('build'), 'target/manifest.json': '{"metadata": {' }
    expect(getEvidenceBlockerNames(await runGateOnFiles(files, 'target/run_results.json'))).toEqual([
      'unreadable manifest'
    ])
  })
})

describe('the catalog', () => {
  const runGateWithCatalog = (generatedAt) =>
    runGateOnFiles({
      ...createDbtTarget('build'),
      'target/catalog.json': editFixture('dbt/catalog.json', ({ metadata, nodes }) => {
        metadata.generated_at = generatedAt
        nodes['model.real.clean'].stats.row_count = { value: 10, include: true }
      })
    })

  test('provides columns and row counts', async () => {
    const report = await runGateWithCatalog('2027-01-05T17:50:00Z')
    expect(report.datasets[0]).toMatchObject({
      name: 'clean',
      rows: 10,
      columns: { id: { type: 'INTEGER' }, email: { type: 'VARCHAR' } }
    })
    expect(report.notes).toEqual([])
  })

  test('from before the build is ignored for the built datasets, with a note', async () => {
    const report = await runGateWithCatalog('2027-01-05T17:00:00Z')
    expect(report.datasets.map(({ name }) => name)).not.toContain('clean')
    expect(report.notes).toEqual([expect.stringContaining('catalog.json is older')])
  })

  test.each([
    ['table', 'SELECT', [['clean', 10]]],
    ['table', 'SUCCESS', []],
    ['incremental', 'INSERT', []]
  ])('without it, a %s built by %s has the row counts %j', async (materialized, code, expected) => {
    const report = await runGateOnDbt('build', ({ row, node }) => {
      node('model.real.clean').config.materialized = materialized
      row('model.real.clean').adapter_response = { code, rows_affected: 10 }
    })
    expect(selectFields(report.datasets, 'name', 'rows')).toEqual(expected)
  })
})

describe('sources.json', () => {
  test('a stale source fails, with its age and limit', async () => {
    const report = await runGateOnDbt('freshness', undefined, 'target: success')
    expect(selectFields(report.blockers, 'check_id', 'status', 'kind', 'message')).toEqual([
      [
        'dbt.source.real.raw.orders',
        'fail',
        'freshness',
        'The newest row is 689.7 days old; the limit is 1 day'
      ]
    ])
    expect(selectFields(report.warnings, 'subject')).toEqual([['raw.aging']])
    expect(report.datasets[0]).toMatchObject({ name: 'raw.aging', newest: '2025-02-15T00:00:00.000Z' })
  })

  test.each(['target', 'target: failure'])('a source with rules and no row blocks for "%s"', async (line) => {
    const report = await runGateOnDbt('freshness', undefined, line)
    expect(report.blockers[0]).toMatchObject({
      name: 'missing freshness result',
      message: expect.stringContaining('raw.crashed')
    })
  })
})

describe('results that are not valid evidence', () => {
  test('results of dbt docs generate, regardless of modifiers', async () => {
    const report = await runGateOnDbt('docs-generate', undefined, 'target: success allow-empty')
    expect(getEvidenceBlockerNames(report)).toEqual(['wrong command'])
  })

  test('an unknown status', async () => {
    const report = await runGateOnDbt('build', ({ row }) => (row('unique_clean').status = 'flaky'))
    expect(getEvidenceBlockerNames(report)).toEqual(['unknown status'])
    expect(report.blockers[0].message).toContain('"flaky"')
  })

  test.each([
    ['target', ['zero rows']],
    ['target: allow-empty', []]
  ])('--empty, for "%s"', async (line, expected) => {
    expect(
      getEvidenceBlockerNames(await runGateOnDbt('build', ({ result }) => (result.args.empty = true), line))
    ).toEqual(expected)
  })

  describe('--empty in dbt 2, which does not record the flag', () => {
    const emptyRunSql = 'select id from (select * from "shop"."main"."clean" limit 0) where id is null'

    test.each([
      ['is detected in the SQL', '{{ test_unique() }}', 0, ['zero rows']],
      ['is detected in a large manifest', '{{ test_unique() }}', 2 ** 22, ['zero rows']],
      [
        "is not inferred from a limit in the test's source",
        "select id from (select * from {{ ref('clean') }} limit 0)",
        0,
        []
      ]
    ])('%s', async (_, raw_code, padding, expected) => {
      const report = await runGateOnDbt('build', ({ result, manifest, node }) => {
        result.args = { command: 'build', which: 'build' }
        manifest.metadata.dbt_version = '2.0.0-alpha.4'
        manifest.docs = ' '.repeat(padding)
        Object.assign(node('unique_clean'), { raw_code, compiled_code: emptyRunSql })
      })
      expect(getEvidenceBlockerNames(report)).toEqual(expected)
    })
  })

  test('a warning with 0 failures, which is how dbt 2.0.0a4 reports an execution error', async () => {
    const report = await runGateOnDbt('build', ({ result, row }) => {
      result.metadata.dbt_version = '2.0.0-alpha.4'
      Object.assign(row('unique_clean'), { status: 'warn', message: 'Warn', failures: 0 })
    })
    const records = [...report.blockers, ...report.warnings]
    expect(
      selectFields(
        records.filter(({ check_id }) => check_id.includes('unique_clean')),
        'status',
        'failures'
      )
    ).toEqual([['error', undefined]])
  })

  test('an empty state: selection, unless the step succeeded', async () => {
    const reportWithoutOutcome = await runGateOnDbt('state-modified')
    expect(selectFields(reportWithoutOutcome.blockers, 'name', 'message')).toEqual([
      ['no checks', expect.stringContaining('give the outcome')]
    ])
    expect((await runGateOnDbt('state-modified', undefined, 'target: success')).verdict).toBe('go')
    const reportWithoutState = await runGateOnDbt(
      'state-modified',
      ({ result }) => (result.args.select = ['typo']),
      'target: success'
    )
    expect(getEvidenceBlockerNames(reportWithoutState)).toEqual(['no checks'])
  })

  test('results that predate a command that crashed', async () => {
    const files = createDbtTarget('build', ({ manifest }) =>
      Object.assign(manifest.metadata, { invocation_id: 'later', generated_at: '2027-01-05T17:59:00Z' })
    )
    expect(getEvidenceBlockerNames(await runGateOnFiles(files))).toEqual(['left from an earlier run'])
    expect(getEvidenceBlockerNames(await runGateOnFiles(files, 'target: success'))).toEqual([])
    files['target/sources.json'] = editFixture(
      'dbt/freshness.json',
      ({ metadata }) => (metadata.invocation_id = 'later')
    )
    expect(getEvidenceBlockerNames(await runGateOnFiles(files, 'target/run_results.json'))).toEqual([])
  })

  test('tests skipped because of a failure that does not block', async () => {
    const report = await runGateOnDbt('warn-test-crashes')
    expect(selectFields(report.warnings, 'subject', 'status')).toEqual([['stg.nope', 'error']])
    expect(selectFields(report.blockers, 'name', 'message')).toEqual([
      [
        'tests never ran',
        expect.stringMatching(/^2 tests never ran: .* because of not_null on stg.nope.*"dbt run"/)
      ]
    ])
  })

  test('with another blocker, only the tests downstream of the tolerated failure count', async () => {
    const report = await runGateOnDbt('warn-test-crashes', ({ result }) =>
      result.results.push(...editFixture('dbt/errors.json').results)
    )
    expect(report.skipped).toHaveLength(4)
    expect(report.blockers[0].message).toMatch(/^2 tests never ran/)
  })
})
