import { expect, test } from '@jest/globals'
import { renderJson } from '../../src/reporters/json.ts'
import { buildJsonReport } from '../support/shards.ts'
import { FAILING } from '../support/records.ts'

test.each([0, 1, 256, 257, 700])(
  'a report of %i passes is written as JSON.stringify writes it',
  async (passCount) => {
    const passes = Array.from({ length: passCount }, (_, index) => ({
      check_id: `é"${index}`,
      status: 'pass'
    }))
    const report = { ...(await buildJsonReport({ 'checks.json': [FAILING, ...passes] })), commit: undefined }
    expect([...renderJson(report)].join('')).toBe(`${JSON.stringify(report)}\n`)
  }
)
