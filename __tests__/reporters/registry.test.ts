import { expect, test } from '@jest/globals'
import { renderReport, REPORT_FORMATS } from '../../src/reporters/registry.ts'
import { getTextChunks } from '../../src/util/files.ts'
import { createRecord, evaluateChecks } from '../support/policy.ts'

const FIRST_LINES = {
  json: /^\{"schema_version":1,/,
  markdown: /^## ❌ Data Quality Gate/,
  html: /^<!doctype html>/,
  junit: /^<\?xml /
}

test.each(REPORT_FORMATS)('the %s reporter renders a blocker in its format', async (format) => {
  const report = await evaluateChecks([createRecord('orders.email', 'fail')])
  const text = [...getTextChunks(await renderReport(format, report))].join('')
  expect(text).toMatch(FIRST_LINES[format])
  expect(text).toContain('orders.email')
})

test.each(['markdown', 'html'])('the %s reporter receives runUrl', async (format) => {
  const runUrl = 'https://github.com/acme/shop/actions/runs/1'
  const report = await evaluateChecks([createRecord('orders.email', 'fail')])
  expect(await renderReport(format, report, { runUrl })).toContain(runUrl)
})
