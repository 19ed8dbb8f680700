import { expect, test } from '@jest/globals'
import { mergeReports } from '../../../src/evaluation/evidence/merge-reports.ts'
import { detectMissingPolicy } from '../../../src/evaluation/evidence/missing-policy.ts'
import { validateShards } from '../../../src/evaluation/evidence/shards.ts'
import { createEvidenceBlocker } from '../../../src/evaluation/finding.ts'
import {
  createCheck,
  createContext,
  createEvidence,
  createPass,
  createReport,
  createResult,
  createSourcedRun,
  describeChecks
} from '../../support/evaluation.ts'

const createBlocker = (code, subject = 'a.json') => createEvidenceBlocker(subject, { code, message: 'x' })
const EMPTY_RUN = createSourcedRun({ checks: [createPass('a', { total: 0 })] })

test.each([
  ['tests never ran', [], {}, false],
  ['incomplete step', [], {}, false],
  ['stale', [], {}, true],
  ['zero rows', [], {}, true],
  ['zero rows', [createSourcedRun()], {}, true],
  ['zero rows', [EMPTY_RUN, createSourcedRun()], {}, false],
  ['zero rows', [EMPTY_RUN], { dbt: {} }, false],
  [
    'zero rows',
    [EMPTY_RUN, createSourcedRun({ engine: 'gx' })],
    { gx: { canReportZeroRows: () => true } },
    true
  ]
])(
  'an imported %s blocker is kept only if it cannot be recomputed (%#)',
  (code, runs, engineTraits, isKept) => {
    const merged = mergeReports(
      createEvidence(
        {
          r: createReport({
            runs: [...runs, createSourcedRun({}, { file: 'b' })],
            blockers: [createBlocker(code)]
          })
        },
        { engineTraits }
      )
    )
    expect([merged.blockers.length > 0, merged.runs[0].via.hasBlockers]).toEqual([isKept, isKept])
  }
)

test('a report with no content blocks', () => {
  expect(describeChecks(mergeReports(createEvidence({ r: createReport() })).blockers)).toEqual([
    'gate.no_checks.r: This report contains no check, blocker or note. Rerun the job that wrote it.'
  ])
  expect(
    mergeReports(createEvidence({ r: createReport({ notes: ['x'], runs: [createSourcedRun()] }) }))
  ).toMatchObject({ blockers: [], notes: ['From r: x'] })
})

test('a data file with the same results in any order is counted once', () => {
  const run = {
    dataFile: { policy: { path: '*.csv' } },
    checks: [createCheck('a'), createCheck('b')],
    datasets: [{ name: 'a' }, { name: 'b' }]
  }
  const countRuns = (path, localFields) =>
    mergeReports(
      createEvidence({
        r: createReport({ runs: [createSourcedRun(run, { file: 'f.csv' })] }),
        [path]: createResult({}, { ...run, ...localFields })
      })
    ).runs.length
  expect(countRuns('f.csv', { checks: run.checks.toReversed(), datasets: run.datasets.toReversed() })).toBe(0)
  expect(countRuns('*.csv', {})).toBe(0)
  expect(countRuns('f.csv', { datasets: [{ name: 'a', rows: 1 }, { name: 'b' }] })).toBe(1)
})

test('reports that were made under a policy need one, except in a follow-up run', () => {
  const evidence = createEvidence({ r: createReport({ hasPolicy: true }), s: createReport() })
  const cause = 'This job has no policy file, but these reports were made under one: r.'
  expect(detectMissingPolicy(evidence, createContext())).toMatchObject({
    notes: [],
    blockers: [
      {
        check_id: 'gate.missing_policy.policy',
        message: `${cause} Check out the repository in this job, or set "config". To merge without their limits and rules, use a policy file that contains only {}.`
      }
    ]
  })
  expect(detectMissingPolicy(evidence, createContext({ isFollowUpRun: true }))).toEqual({
    blockers: [],
    notes: [`${cause} Their limits and rules are not applied here.`]
  })
})

const MIXED_FIX = 'Remove reports from other runs, and merge each matrix in a separate step.'

test.each([
  [
    [
      [1, 2, 'abc'],
      [2, 2]
    ],
    []
  ],
  [
    [
      [1, 10],
      [1, 2],
      [1, 3]
    ],
    [`gate.mixed_shards.shards: The shard reports disagree on the number of shards: 2, 3, 10. ${MIXED_FIX}`]
  ],
  [
    [
      [1, 2, 'aaaaaaaa'],
      [2, 2, 'bbbbbbbb']
    ],
    [`gate.mixed_shards.shards: The shard reports are from different commits: aaaaaaa, bbbbbbb. ${MIXED_FIX}`]
  ],
  [
    [
      [1, 2],
      [1, 2]
    ],
    [
      'gate.repeated_shard.shard 1/2: Expected one report for shard 1/2, found 2: r0, r1. Give each job a unique shard index, and remove reports from other runs.',
      "gate.missing_shard.shard 2/2: No report was found for shard 2/2. Its job failed, was cancelled or uploaded no artifact. See the job's log, and rerun it."
    ]
  ]
])('the shards %j', (shards, expected) => {
  expect(
    describeChecks(
      validateShards(
        shards.map(([index, total, commit], position) => ({
          shard: { index, total },
          commit,
          file: `r${position}`
        }))
      )
    )
  ).toEqual(expected)
})
