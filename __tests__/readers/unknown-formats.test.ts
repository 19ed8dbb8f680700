import { describe, expect, test } from '@jest/globals'
import { getEvidenceBlockerNames, runGateOnFiles, selectFields } from '../support/fixtures.ts'
import { FAILING, PASSING } from '../support/records.ts'

const runGateWithFile = (name, content, results = 'out') =>
  runGateOnFiles({ 'out/r.json': [PASSING], [name]: content }, results)

test.each([
  ['out/other.json', { table: 'orders', rules: [{ rule: 'unique', ok: false }] }, 'JSON'],
  ['out/no-extension', { ok: false }, 'JSON'],
  ['out/verdict.json', 'false', 'JSON'],
  ['out/a [1].jsonl', '{"ok": true}\n{"ok": false}\n', 'JSON Lines'],
  ['out/nunit.xml', '<test-run failed="1"/>', 'XML'],
  ['out/run.trx', '<?xml version="1.0"?><TestRun/>', 'XML'],
  ['out/target/other.json', { ok: false }, 'JSON']
])('%s blocks until the line in the message excludes it', async (name, content, format) => {
  for (const results of ['out', 'out/**']) {
    const { blockers } = await runGateWithFile(name, content, results)
    expect(selectFields(blockers, 'name', 'subject')).toEqual([['unknown format', name]])
    const [, exclusion] = /add the results line "(.*?)"\./.exec(blockers[0].message)
    expect(blockers[0].message).toContain(`The file is ${format} in no supported result format`)
    expect((await runGateWithFile(name, content, `${results}\n${exclusion}`)).verdict).toBe('go')
  }
  expect(getEvidenceBlockerNames(await runGateWithFile(name, content, `out\n${name}`))).toEqual([
    'not a result'
  ])
})

test.each([
  ['out/graph_summary.json', { linked: {} }],
  ['out/perf_info.json', { path_count: 3 }],
  ['out/target/compiled/models/orders.macro_spans.json', []],
  ['out/_system/meta_runs/_delta_log/00000000000000000000.json', '{"commitInfo": {}}\n{"add": {}}\n'],
  ['out/gx/checkpoints/nightly.json', { name: 'nightly', actions: [] }],
  ['out/engine.pid', '4711\n']
])('%s is skipped', async (name, content) => {
  const { verdict, sources } = await runGateWithFile(name, content)
  expect([verdict, sources.find(({ file }) => file === name).state]).toEqual(['go', 'passed over'])
})

test('a result at the path of a by-product is read', async () => {
  expect((await runGateWithFile('out/target/run/r.json', [FAILING])).verdict).toBe('no-go')
})

describe('a "!" line', () => {
  test.each([
    ['out\n!out/old', 'go'],
    ['!./out/old/\nout', 'go'],
    ['out\n!"out/old/bad.json"', 'go'],
    ['out\n!**/bad.*', 'go'],
    ['out\n!out/o*', 'go'],
    ['out/r.json\nout/old/bad.json\n!out/old', 'go'],
    ['out\n!out/ol', 'no-go'],
    ['out\n!bad.json', 'no-go']
  ])('%j', async (results, verdict) => {
    expect((await runGateWithFile('out/old/bad.json', [FAILING], results)).verdict).toBe(verdict)
  })

  test.each([
    ['out\n!out', 'no result'],
    ['out/r.json\n!out', 'no result'],
    ['out/r.json\nout/bad.json: failure\n!out/bad.json', 'no result'],
    ['!out', 'bad settings'],
    ['out\n!out/bad.json: optional', 'bad settings']
  ])('%j does not pass', async (results, code) => {
    expect(getEvidenceBlockerNames(await runGateWithFile('out/bad.json', [FAILING], results))).toEqual([code])
  })
})
