import { expect, test } from '@jest/globals'
import { loadPolicy } from '../../src/config/load-policy.ts'
import { resolveSettings } from '../../src/config/options.ts'
import { addEvidenceBlockers, evaluatePolicy } from '../../src/evaluation/evaluate.ts'
import { createEvidenceBlocker } from '../../src/evaluation/finding.ts'
import { EMPTY_HISTORY } from '../../src/model/history.ts'
import { readEvidence } from '../../src/readers/read-evidence.ts'
import { NOW } from '../support/fixtures.ts'
import { FAILING, PASSING, WARNING } from '../support/records.ts'
import { createWorkspace, touchResultFiles } from '../support/workspace.ts'

const HISTORY_BLOCKER = createEvidenceBlocker('history', { code: 'history unavailable', message: 'Timeout.' })
const PUBLISH_BLOCKER = createEvidenceBlocker('orders.csv', { code: 'not published', message: 'Disk full.' })

/** Returns a function that evaluates `checks` and a measurement of `orders`, with the given external blockers. */
async function createEvaluator(checks, options) {
  const { dir } = createWorkspace({
    'out.json': { checks, datasets: [{ name: 'orders', rows: 5 }] },
    'dq-gate.yml': { datasets: { orders: { row_count: { min: 1 } } } },
    'dq-gate.ratchet.yml': [
      { check_id: WARNING.check_id, max_failures: 9, until: '2027-02-01', reason: 'known' }
    ]
  })
  touchResultFiles(dir, NOW)
  const policy = await loadPolicy(undefined, dir)
  const settings = resolveSettings({ results: 'out.json', ...options }, policy)
  const evidence = await readEvidence(settings.results, dir, settings)
  const input = { settings, policy, now: NOW, isPullRequest: true, baseline: EMPTY_HISTORY }
  return (blockers) => evaluatePolicy(evidence, input, blockers)
}

const selectOutputs = ({ report, historyUpdate }) => ({ report, historyUpdate: { ...historyUpdate } })

test.each([
  ['a go', [PASSING, WARNING], {}, [], []],
  ['a no-go', [PASSING, FAILING], {}, [], []],
  ['a result with another evidence blocker', [PASSING], {}, [HISTORY_BLOCKER], []],
  [
    'a result with a blocker of the same id',
    [PASSING],
    {},
    [{ ...PUBLISH_BLOCKER, message: 'Read-only.' }],
    []
  ],
  ['a result under fail-on: never', [PASSING, FAILING], { 'fail-on': 'never' }, [], ['orders']]
])(
  'adding a blocker to %s equals evaluating with it',
  async (_, checks, options, blockers, expectedAccepted) => {
    const evaluate = await createEvaluator(checks, options)
    const result = addEvidenceBlockers(evaluate(blockers), [PUBLISH_BLOCKER])
    expect(selectOutputs(result)).toEqual(selectOutputs(evaluate([...blockers, PUBLISH_BLOCKER])))
    expect(result.report.verdict).toBe('no-go')
    expect([...result.historyUpdate.acceptedDatasets.keys()]).toEqual(expectedAccepted)
  }
)

test('the original result is not modified, and an empty list preserves a go', async () => {
  const result = (await createEvaluator([PASSING]))([])
  addEvidenceBlockers(result, [PUBLISH_BLOCKER])
  const { report, historyUpdate } = addEvidenceBlockers(result, [])
  expect([report.verdict, [...historyUpdate.acceptedDatasets.keys()]]).toEqual(['go', ['orders']])
})
