import { expect, test } from '@jest/globals'
import { COMMENT_BYTES, renderMarkdown, SUMMARY_BYTES } from '../../src/reporters/markdown/index.ts'
import { renderTerminal } from '../../src/reporters/terminal.ts'
import { createDbtArtifacts, createFailedTest } from '../support/dbt-project.ts'
import { runGateOnFiles } from '../support/fixtures.ts'
import { evaluateChecks, createRecord } from '../support/policy.ts'

const LINKS = {
  runUrl: 'https://github.com/acme/shop/actions/runs/1',
  filesUrl: `https://github.com/acme/shop/blob/${'a'.repeat(40)}`
}

const getTableRows = (markdown) => markdown.match(/^\| (dbt|custom) \|.*/gm) ?? []
const parseOmittedCount = (text) => Number(/([\d,]+) more not shown/.exec(text)[1].replace(',', ''))

test('2,000 blockers in a 4,000-model project fit, sorted by downstream impact', async () => {
  const nodes = {}
  for (let index = 0; index < 4000; index++) {
    nodes[`model.shop.m${index}`] = {
      status: 'success',
      on: index > 0 ? `model.shop.m${(index - 1) >> 1}` : undefined
    }
    if (index < 2000)
      Object.assign(nodes, createFailedTest(`not_null_m${index}_id`, 'not_null', `m${index}`, 'id'))
  }
  const report = await runGateOnFiles(createDbtArtifacts(nodes))
  expect(report.blockers[0]).toMatchObject({ subject: 'm0.id', impact: { models: 3999 } })

  const comment = renderMarkdown(report, { maxBytes: COMMENT_BYTES, ...LINKS })
  expect(Buffer.byteLength(comment)).toBeLessThanOrEqual(COMMENT_BYTES)
  expect(comment).toContain('### Blockers: 2,000')
  expect(getTableRows(comment)[0]).toContain('`m0.id`')
  expect(getTableRows(comment).length).toBeGreaterThan(300)
  expect(getTableRows(comment).length + parseOmittedCount(comment)).toBe(2000)
  expect(getTableRows(comment.slice(0, comment.indexOf('<details>')))).toHaveLength(25)
  expect(comment).toContain(`[full report](${LINKS.runUrl})`)

  const summary = renderMarkdown(report, { maxBytes: SUMMARY_BYTES, ...LINKS })
  expect(getTableRows(summary)).toHaveLength(2000)
  expect(summary).toContain('Downstream: 3,999 models')
  expect(parseOmittedCount(renderTerminal(report))).toBe(1800)
})

test.each([COMMENT_BYTES, SUMMARY_BYTES])(
  'a report with oversized sections of multi-byte characters fits %d bytes',
  async (maxBytes) => {
    const message = '語'.repeat(2000)
    const createChecks = (status, fields) =>
      Array.from({ length: 300 }, (_, index) =>
        createRecord(`${status}.c${index}`, status, { message, ...fields })
      )
    const report = await evaluateChecks([
      ...createChecks('fail'),
      ...createChecks('warn'),
      ...createChecks('error', { ratchet: true })
    ])
    const markdown = renderMarkdown({ ...report, notes: Array(300).fill(message) }, { maxBytes, ...LINKS })
    expect(Buffer.byteLength(markdown)).toBeLessThanOrEqual(maxBytes)
    expect(Buffer.byteLength(markdown)).toBeGreaterThan(maxBytes * 0.85)
    expect(markdown).not.toContain('`warn.c')
  }
)

test('a long message does not truncate the ratchet reason', async () => {
  const ratchet = '- { check_id: a.b, until: 2027-02-03, reason: backfill }'
  const report = await evaluateChecks([createRecord('a.b', 'fail', { message: 'word '.repeat(1000) })], '', {
    ratchet
  })
  expect(getTableRows(renderMarkdown(report, { maxBytes: COMMENT_BYTES }))[0]).toMatch(
    /until 2027-02-03.*backfill/
  )
})
