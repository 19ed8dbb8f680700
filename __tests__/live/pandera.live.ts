import { describe, expect, test } from '@jest/globals'
import { assertSuccess, runEngine } from './support/engine.ts'
import {
  createPassingCounts,
  getResultCounts,
  getRowCounts,
  getSortedFields,
  runGate
} from './support/gate.ts'
import { copyProject, createShopWorkspace, INVALID_DATA, VALID_DATA } from './support/shop.ts'

describe.each(['pandas', 'polars'])('pandera on %s', (library) => {
  async function validateAndGate(data) {
    const cwd = copyProject('pandera', createShopWorkspace(data))
    await assertSuccess(runEngine('pandera', ['python', 'validate_orders.py', library], cwd.dir))
    return runGate(cwd, 'pandera.json', 0)
  }

  test('valid data is a go', async () => {
    const report = await validateAndGate(VALID_DATA)
    expect(getResultCounts(report)).toEqual(createPassingCounts(1))
    expect(getRowCounts(report)).toEqual({ orders: VALID_DATA.orders.length })
  })

  test('each failing check blocks, without a count', async () => {
    expect(
      getSortedFields((await validateAndGate(INVALID_DATA)).blockers, 'subject', 'name', 'failures')
    ).toEqual([
      ['orders.amount_cents', 'greater_than_or_equal_to', undefined],
      ['orders.order_id', 'field_uniqueness', undefined]
    ])
  })
})
