import { editFixture } from './fixtures.ts'

const FAILING_TEST = 'unique_dirty'

/** The fixture of `dbt build`, in which one test fails and one warns. */
export const createFirstAttempt = (args = {}) =>
  editFixture('dbt/build.json', (result) => Object.assign(result.args, args))

/** The result of a `dbt retry` that reran the failing test, `minutes` after the first attempt. */
export const createRetry = (status, { minutes = 1, args = {}, testName = FAILING_TEST } = {}) =>
  editFixture('dbt/build.json', (result) => {
    Object.assign(result.args, { invocation_command: 'dbt retry' }, args)
    const time = Date.parse(result.metadata.generated_at) + minutes * 60_000
    result.metadata.generated_at = new Date(time).toISOString()
    result.results = result.results
      .filter(({ unique_id }) => status && unique_id.includes(testName))
      .map((row) => ({ ...row, status, failures: status === 'pass' ? 0 : 7 }))
  })
