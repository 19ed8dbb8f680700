import { describe, expect, test } from '@jest/globals'
import * as fc from 'fast-check'
import { startJsonWorker } from '../../src/readers/shared/json-worker/index.ts'
import { parseJsonStream } from '../../src/util/json-stream/index.ts'
import {
  createDbtTarget,
  getEvidenceBlockerNames,
  listFixtures,
  runGateOnFiles
} from '../support/fixtures.ts'
import { createWorkspace } from '../support/workspace.ts'

const MANIFEST = 'target/manifest.json'
const RESULTS = 'target/run_results.json'
const PADDING = { 'macro.padding': { macro_sql: '{% "é" \\ [%}'.padEnd(100).repeat(45_000) } }

const addPadding = (artifact) => JSON.stringify({ ...artifact, macros: PADDING })

describe('a large dbt artifact, of which only some fields are parsed', () => {
  const results = listFixtures('dbt')
    .filter((name) => !/manifest|catalog/.test(name))
    .map((name) => /dbt\/(.+)\.json/.exec(name)[1])

  test.each(results)('yields the same report on %s as a small one', async (name) => {
    const files = createDbtTarget(name)
    const paddedFiles = Object.fromEntries(
      Object.entries(files).map(([path, artifact]) => [path, addPadding(artifact)])
    )
    expect(await runGateOnFiles(paddedFiles)).toEqual(await runGateOnFiles(files))
  })

  test.each([JSON.stringify, addPadding])(
    'has no tag that is only in `config`, as for dbt itself (%#)',
    async (serialize) => {
      const files = createDbtTarget('source-tests')
      const manifest = structuredClone(files[MANIFEST])
      for (const node of [manifest.nodes, manifest.sources].flatMap(Object.values))
        Object.assign(node, { tags: [], config: { ...node.config, tags: ['experimental'] } })
      const { passed, blockers } = await runGateOnFiles({ ...files, [MANIFEST]: serialize(manifest) })
      expect(new Set([...passed, ...blockers].map(({ tags }) => tags))).toEqual(new Set([undefined]))
    }
  )

  test('blocks when it is truncated', async () => {
    const files = createDbtTarget('errors')
    const report = await runGateOnFiles(
      { ...files, [MANIFEST]: addPadding(files[MANIFEST]).slice(0, -1) },
      RESULTS
    )
    expect(getEvidenceBlockerNames(report)).toEqual(['unreadable manifest'])
    expect(report.blockers[0].message).toContain('is cut off')
  })

  describe('with a manifest over 32 MiB, which a worker thread scans', () => {
    const files = createDbtTarget('errors')
    const macros = Object.fromEntries(Array.from({ length: 8 }, (_, index) => [index, PADDING]))
    const largeFiles = {
      [RESULTS]: addPadding(files[RESULTS]),
      [MANIFEST]: JSON.stringify({ ...files[MANIFEST], macros })
    }

    test.each([RESULTS, 'target'])('yields the same report for the path %s', async (path) =>
      expect(await runGateOnFiles({ ...files, ...largeFiles }, path)).toEqual(
        await runGateOnFiles(files, path)
      )
    )

    test('blocks when the manifest is truncated', async () => {
      const report = await runGateOnFiles(
        { ...largeFiles, [MANIFEST]: largeFiles[MANIFEST].slice(0, -1) },
        RESULTS
      )
      expect(getEvidenceBlockerNames(report)).toEqual(['unreadable manifest'])
      expect(report.blockers[0].message).toContain('is cut off')
    })
  })

  test('is detected by content, so results named manifest.json are parsed completely', async () => {
    const checks = [{ check_id: 'a', status: 'fail', message: PADDING['macro.padding'].macro_sql }]
    expect((await runGateOnFiles({ [MANIFEST]: { checks } })).blockers).toMatchObject([{ check_id: 'a' }])
  })
})

describe('JSON Lines over 64 MiB, which is parsed as it is read', () => {
  const formatRecord = (index, status = 'pass') =>
    JSON.stringify({ check_id: `é${index}`, status, unused: 'é'.repeat(16_000) })
  const lines = Array.from({ length: 2100 }, (_, index) => formatRecord(index))

  test('has every record, with a BOM, CRLF and a blank line', async () => {
    const text = `\ufeff${[...lines, '', formatRecord('last', 'fail')].join('\r\n')}`
    const { blockers, passed } = await runGateOnFiles({ 'checks.jsonl': text })
    expect(blockers).toMatchObject([{ check_id: 'élast' }])
    expect(passed.map(({ check_id }) => check_id)).toEqual(lines.map((_, index) => `é${index}`).sort())
  })

  test('blocks with the number of a truncated line', async () => {
    const { blockers } = await runGateOnFiles({ 'checks.jsonl': lines.join('\r\n').slice(0, -1) })
    expect(blockers).toMatchObject([
      { name: 'invalid record', message: expect.stringContaining('Line 2100 is cut off') }
    ])
  })
})

test.each(['truncated.json', 'absent.json'])(
  'the worker thread returns the selected fields of the files before %s',
  (invalidName) => {
    const workspace = createWorkspace({ 'whole.json': '{"a": [1], "b": 2}', 'truncated.json': '{"a": [1]' })
    const files = ['whole.json', 'whole.json', invalidName, 'whole.json'].map((name) => ({
      path: workspace.path(name),
      fields: { a: true }
    }))
    expect(JSON.stringify(startJsonWorker(files)())).toBe('[{"a":[1]},{"a":[1]}]')
  }
)

describe('parseJsonStream', () => {
  const key = fc.constantFrom('a', 'b', 'ab', 'é')
  const { json, fields } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.jsonValue({ maxDepth: 2 }),
      fc.string({ unit: fc.constantFrom(...'"\\,:[]{}é😀 a') }),
      tie('json')
    ),
    json: fc.oneof(fc.dictionary(key, tie('value')), fc.array(tie('value'), { maxLength: 4 })),
    fields: fc.dictionary(
      fc.oneof(key, fc.constant('*')),
      fc.oneof({ maxDepth: 3 }, fc.boolean(), fc.constantFrom('true', '""', '[]'), tie('fields'))
    )
  }))
  const selections = fc.oneof(fields, fc.constant(true))
  const bufferSizes = fc.oneof(fc.integer({ min: 1, max: 64 }), fc.constant(4096))
  const options = { seed: 20270105, numRuns: 1000 }

  function parseText(text, selection, bufferBytes) {
    const bytes = Buffer.from(text)
    let offset = 0
    const readBytes = (buffer) => {
      const byteCount = bytes.copy(buffer, 0, offset)
      offset += byteCount
      return byteCount
    }
    return parseJsonStream(readBytes, selection, bufferBytes)
  }

  function computeExpected(value, selection) {
    if (typeof selection !== 'object' || typeof value !== 'object' || value === null) return value
    if (Array.isArray(value)) return value.map((element) => computeExpected(element, selection['*'] || true))
    return Object.fromEntries(
      Object.entries(value).flatMap(([name, member]) => {
        const nestedSelection = Object.hasOwn(selection, name) ? selection[name] : selection['*']
        if (!nestedSelection || member === null) return []
        if (typeof nestedSelection === 'string')
          return JSON.stringify(member) === nestedSelection ? [] : [[name, member]]
        const selected = computeExpected(member, nestedSelection)
        return nestedSelection !== true && JSON.stringify(selected) === '{}' ? [] : [[name, selected]]
      })
    )
  }

  test('equals parsing the document and then selecting the fields, with any buffer size', () =>
    fc.assert(
      fc.property(json, selections, fc.constantFrom(0, 2), bufferSizes, (value, selection, indent, size) => {
        const text = ` ${JSON.stringify(value, null, indent)}\r\n`
        expect(JSON.stringify(parseText(text, selection, size))).toBe(
          JSON.stringify(computeExpected(JSON.parse(text), selection))
        )
      }),
      options
    ))

  test('selects the same fields from records that repeat most members of the previous one', () => {
    const member = fc.constantFrom(
      null,
      true,
      '',
      [],
      'long text 1',
      'long text 2',
      123456789,
      { a: 'x', b: 'long text' },
      { a: null, b: 'long text' }
    )
    const record = fc.record({ a: member, b: member, ab: member, é: member }, { requiredKeys: [] })
    const records = fc
      .tuple(record, fc.array(fc.dictionary(key, member, { maxKeys: 1 }), { minLength: 2 }))
      .map(([first, changes]) => changes.map((change) => ({ ...first, ...change })))
    const sizes = fc.constantFrom(100, 200, 4096)
    fc.assert(
      fc.property(records, fields, fc.constantFrom(0, 2), sizes, (value, recordFields, indent, size) => {
        const selection = { '*': recordFields }
        expect(JSON.stringify(parseText(JSON.stringify(value, null, indent), selection, size))).toBe(
          JSON.stringify(computeExpected(value, selection))
        )
      }),
      options
    )
  })

  test('rejects truncated text and trailing content', () =>
    fc.assert(
      fc.property(json, selections, fc.nat(), bufferSizes, (value, selection, index, size) => {
        const text = JSON.stringify(value)
        expect(parseText(text.slice(0, index % text.length), selection, size)).toBeUndefined()
        expect(parseText(text + text, selection, size)).toBeUndefined()
      }),
      options
    ))

  test.each([
    '[1,]',
    '[,1]',
    '[1,,2]',
    '[[1] [2]]',
    '[1}',
    '{"a":1,}',
    '{"a"}',
    '{"a":}',
    '{a:1}',
    '{"a":[1}}',
    '1'
  ])('rejects %s', (text) => {
    for (const size of [1, 2, 3, 5, 64]) expect(parseText(text, true, size)).toBeUndefined()
  })

  test('reads NaN as null, and "__proto__" as an ordinary key', () => {
    const document = parseText('{"a":[NaN,1,-Infinity],"__proto__":{"b":[1,2,3,4,5,6,7,8]}}', true, 16)
    expect(JSON.stringify(document)).toBe('{"a":[null,1,null],"__proto__":{"b":[1,2,3,4,5,6,7,8]}}')
    expect(document.b).toBeUndefined()
  })
})
