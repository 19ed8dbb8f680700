import { expect } from '@jest/globals'
import { selectFields } from '../../support/fixtures.ts'
import { runAction, spawnCli } from '../../support/entry-points.ts'
import { CELL_VALUE_PATTERN } from './shop.ts'

const REPORTS = ['json', 'markdown', 'html', 'junit']

/**
 * Runs the built action on `path` with default inputs and the engine's exit `code` as the outcome.
 * Asserts that the CLI returns the same result, and that no output of either matches `secrets`.
 */
export async function runGate(cwd, path, code, secrets = CELL_VALUE_PATTERN) {
  const results = code === undefined ? path : `${path}: ${code}`
  const action = await runAction({ results }, { cwd })
  const cli = await spawnCli(
    ['check', results, ...REPORTS.flatMap((kind) => [`--${kind}`, `gate.${kind}`])],
    {
      cwd
    }
  )
  const { report, github } = action

  expect(action.outputs.verdict).toBe(report.verdict)
  expect([action.code === 0, cli.code === 0]).toEqual([report.verdict === 'go', report.verdict === 'go'])
  expect(getResultCounts(JSON.parse(cwd.read('gate.json')))).toEqual(getResultCounts(report))
  expect(github.comments).toHaveLength(1)
  const outputs = [
    ...[action.stdout, action.stderr, action.summary, cli.stdout, cli.stderr],
    ...REPORTS.map((kind) => cwd.read(`gate.${kind}`)),
    ...github.requests().map(({ body }) => JSON.stringify(body ?? '')),
    ...github.artifacts.flatMap(({ files }) => Object.values(files))
  ]
  for (const output of outputs) expect(output).not.toMatch(secrets)
  return report
}

export const getResultCounts = ({ verdict, blockers, warnings, passed, skipped }) => ({
  verdict,
  blockers: blockers.length,
  warnings: warnings.length,
  passed: passed.length,
  skipped: skipped.length
})

export const createPassingCounts = (passed) => ({
  verdict: 'go',
  blockers: 0,
  warnings: 0,
  passed,
  skipped: 0
})

/** Returns one array of `fields` values per record, sorted. */
export const getSortedFields = (records, ...fields) => selectFields(records, ...fields).sort()

export const getRowCounts = ({ datasets }) =>
  Object.fromEntries(datasets.filter(({ rows }) => rows !== undefined).map(({ name, rows }) => [name, rows]))
