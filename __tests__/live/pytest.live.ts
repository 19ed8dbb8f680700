import { expect, test } from '@jest/globals'
import { runEngine, parseSummaryCounts } from './support/engine.ts'
import { createPassingCounts, getResultCounts, runGate, getSortedFields } from './support/gate.ts'
import { VALID_DATA, INVALID_ROWS, INVALID_DATA, copyProject, createShopWorkspace } from './support/shop.ts'

const SUMMARY = /^(?:(?<failed>\d+) failed, )?(?<passed>\d+) passed, (?<skipped>\d+) skipped/m

async function runPytestAndGate(data, ...args) {
  const cwd = copyProject('pytest', createShopWorkspace(data))
  const { code, log } = await runEngine(
    'pytest',
    ['pytest', '--quiet', '--junitxml=junit.xml', ...args],
    cwd.dir
  )
  return { log, report: await runGate(cwd, 'junit.xml', code) }
}

test('valid data is a go', async () => {
  const { log, report } = await runPytestAndGate(VALID_DATA)
  const { passed, skipped } = parseSummaryCounts(log, SUMMARY)
  expect(getResultCounts(report)).toEqual({ ...createPassingCounts(passed), skipped })
  expect([passed, skipped]).toEqual([VALID_DATA.payments.length + 1, 1])
})

test.each(['xunit1', 'xunit2'])('each invalid row blocks, in %s', async (family) => {
  const { log, report } = await runPytestAndGate(INVALID_DATA, '-o', `junit_family=${family}`)
  const { failed, passed, skipped } = parseSummaryCounts(log, SUMMARY)
  expect(getResultCounts(report)).toEqual({
    verdict: 'no-go',
    blockers: failed - 1,
    warnings: 1,
    passed,
    skipped
  })
  expect(getSortedFields(report.blockers, 'subject', 'owner')).toEqual(
    INVALID_ROWS.invalidCurrency.map(() => ['payments.currency', '@acme/finance'])
  )
  expect(getSortedFields(report.warnings, 'subject')).toEqual([['customers.email']])
})

test('a selection that matches no test is a no-go', async () => {
  const { report } = await runPytestAndGate(VALID_DATA, '-k', 'misspelt')
  expect(report.verdict).toBe('no-go')
  expect(report.blockers).toContainEqual(expect.objectContaining({ kind: 'evidence', name: 'no checks' }))
})
