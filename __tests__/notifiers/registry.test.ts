import { expect, test } from '@jest/globals'
import { buildErrorReport } from '../../src/evaluation/report.ts'
import { decodeHistory, encodeHistory } from '../../src/history/codec.ts'
import { EMPTY_HISTORY } from '../../src/model/history.ts'
import { EMPTY_POLICY } from '../../src/model/policy.ts'
import { runNotifiers } from '../../src/notifiers/dispatch.ts'
import { NOTIFIER_OPTIONS, NOTIFIERS } from '../../src/notifiers/registry.ts'
import { ACTION } from '../support/runner.ts'

test('action.yml declares every notifier option, and no two notifiers share a state key', () => {
  expect(Object.keys(ACTION.inputs)).toEqual(
    expect.arrayContaining(NOTIFIER_OPTIONS.map(({ input }) => input))
  )
  const stateKeys = NOTIFIERS.flatMap(({ stateKey }) => stateKey ?? [])
  expect(stateKeys).toEqual([...new Set(stateKeys)])
})

test("a new notifier's state is stored and passed back under its key, even if another notifier throws", async () => {
  const state = {
    verdict: 'no-go',
    sent: 1,
    checks: [{ id: 'unique', category: 'blockers', owner: 'orders' }]
  }
  const previousStates = []
  const notifiers = [
    { name: 'Broken', sendNotification: () => Promise.reject(new Error('invalid payload')) },
    {
      name: 'Chat',
      stateKey: 'chat',
      async sendNotification(_, previousState) {
        previousStates.push(previousState)
        return { updateState: () => state }
      }
    }
  ]
  const input = { report: buildErrorReport('gate failed', []), policy: EMPTY_POLICY, now: 0 }

  const { warnings, updateState } = await runNotifiers(notifiers, input)
  expect(warnings).toEqual(['Could not notify Broken: invalid payload'])
  const baseline = decodeHistory(encodeHistory({ ...EMPTY_HISTORY, alerts: updateState(undefined) }))
  await runNotifiers(notifiers, { ...input, baseline })
  expect(previousStates).toEqual([undefined, state])
})
