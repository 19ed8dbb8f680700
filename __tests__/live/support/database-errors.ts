import { expect } from '@jest/globals'
import { runGate } from './gate.ts'
import { reserveClosedPort, startPostgres } from './postgres.ts'

/** Every cell value, password and SQL fragment that these tests pass to an engine contains `LEAK`. */
export const SECRET_PATTERN = /LEAK|\bselect .* from\b/i

export const SECRET_SQL_CONDITION = "'LEAK-sql' <> ''"

const CONNECTION_MESSAGE = /^The connection to the database failed\./
export const VALID_TARGET = { ...(await startPostgres()), table: 'coupons', column: 'amount' }

const defineErrorCase = (name, overrides, enginePattern, gatePattern) => ({
  name,
  target: { ...VALID_TARGET, ...overrides },
  enginePattern,
  gatePattern
})

/** Each case has a faulty target, the engine's expected error text and the gate's expected message. */
export const CONNECTION_ERRORS = [
  defineErrorCase('no server', { port: await reserveClosedPort() }, /Connection refused/, CONNECTION_MESSAGE),
  defineErrorCase(
    'a wrong password',
    { password: 'LEAK-wrong' },
    /password authentication failed/,
    CONNECTION_MESSAGE
  ),
  defineErrorCase(
    'no such database',
    { database: 'archive' },
    /database "archive" does not exist/,
    CONNECTION_MESSAGE
  )
]

export const QUERY_ERRORS = [
  defineErrorCase(
    'no permission',
    { table: 'payroll' },
    /permission denied/,
    /^The database refused permission\./
  ),
  defineErrorCase(
    'no such table',
    { table: 'refunds' },
    /refunds/,
    /^Table (public\.)?refunds does not exist\./
  ),
  defineErrorCase('no such column', { column: 'discount' }, /discount/, /^Column discount does not exist\./),
  defineErrorCase(
    'a cell of the wrong type',
    { table: 'converted' },
    /LEAK-cell/,
    /^A value could not be converted to type integer\./
  ),
  defineErrorCase(
    'a cell value that resembles an error message',
    { table: 'misleading' },
    /LEAK-cell/,
    /^A value could not be converted to type date\./
  ),
  defineErrorCase(
    'a statement timeout',
    { table: 'slow', user: 'short_timeout' },
    /statement timeout/,
    /^The query timed out\./
  )
]

export const DATABASE_ERRORS = [...CONNECTION_ERRORS, ...QUERY_ERRORS]

/** The SQL that a check file takes from variables. Committed SQL is shown as an argument; rendered SQL must not be. */
export const createSqlVariables = ({ table, column }) => ({
  CONDITION: SECRET_SQL_CONDITION,
  QUERY: `select id from ${table} where ${column} is null and ${SECRET_SQL_CONDITION}`
})

/** Asserts a no-go in which every blocker, other than the crash code's, is an error that matches `gatePattern`. */
export async function expectDatabaseError(cwd, path, code, { enginePattern, gatePattern }) {
  expect(cwd.read(path).replaceAll('\\"', '"')).toMatch(enginePattern)
  const report = await runGate(cwd, path, code, SECRET_PATTERN)
  expect(report.verdict).toBe('no-go')
  const errors = report.blockers.filter(({ name }) => name !== 'step crashed')
  expect([errors.length > 0, report.blockers.length - errors.length]).toEqual([true, code === 0 ? 0 : 1])
  for (const blocker of errors)
    expect(blocker).toMatchObject({ status: 'error', message: expect.stringMatching(gatePattern) })
  return report.blockers
}

/** Asserts a `no result` blocker, for an engine that exited before it wrote `path`. */
export async function expectNoResult(cwd, path, { code, log }, { enginePattern }) {
  expect(log).toMatch(enginePattern)
  expect(code).not.toBe(0)
  const report = await runGate(cwd, path, code, SECRET_PATTERN)
  expect(report.blockers).toMatchObject([{ kind: 'evidence', subject: path, name: 'no result' }])
}
