import { expect, test } from '@jest/globals'
import * as fc from 'fast-check'
import { parseRatchet } from '../../src/config/parse-ratchet.ts'
import { formatRatchet } from '../../src/config/format-ratchet.ts'

const until = '2027-02-03'
const formatEntry = (id, max = 5) => `- { check_id: ${id}, max_failures: ${max}, until: ${until}, reason: r }`
const joinLines = (...lines) => `${lines.join('\n')}\n`
const parseEntries = (file) =>
  parseRatchet('file', file).map(({ check_id, max_failures, until, reason }) => ({
    check_id,
    max_failures,
    until,
    reason
  }))

/** Rewrites `file`. `ceilings` maps the id of each retained or new entry to its `max_failures`. */
function updateRatchet(file, ceilings) {
  const previousEntries = parseEntries(file)
  const entries = Object.entries(ceilings).map(([check_id, max_failures]) => ({
    until,
    reason: 'r',
    ...previousEntries.find((entry) => entry.check_id === check_id),
    check_id,
    max_failures
  }))
  const updatedText = formatRatchet(entries, previousEntries, file)
  expect(parseEntries(updatedText)).toEqual(entries)
  return updatedText
}

test('comments move with their entries, the first included, and the header stays first', () => {
  const file = joinLines(
    '# Ours',
    '',
    '# about c',
    formatEntry('c'),
    '# about b',
    `${formatEntry('b')} # beside b`,
    '# the end'
  )
  expect(updateRatchet(file, { a: 5, b: 2, c: 5 })).toBe(
    joinLines(
      '# Ours',
      '',
      formatEntry('a'),
      '# about b',
      `${formatEntry('b', 2)} # beside b`,
      '# about c',
      formatEntry('c'),
      '# the end'
    )
  )
})

test('removing an entry removes its leading comment, but not a comment separated by a blank line', () => {
  const file = joinLines(
    '# about a',
    formatEntry('a'),
    '',
    '# Finance',
    '',
    '# about b',
    formatEntry('b'),
    formatEntry('c')
  )
  expect(updateRatchet(file, { c: 5 })).toBe(joinLines('# Finance', '', formatEntry('c')))
})

test('a header is kept when the last entry is removed, and does not attach to the next entry', () => {
  const recreatedText = updateRatchet(updateRatchet(joinLines('# Ours', '', formatEntry('b')), {}), { b: 5 })
  expect(updateRatchet(recreatedText, { a: 5 })).toBe(joinLines('# Ours', '', formatEntry('a')))
  const schema = '# yaml-language-server: $schema=ratchet.schema.json'
  expect(updateRatchet(joinLines(schema, formatEntry('b')), { a: 5 })).toBe(
    joinLines(schema, formatEntry('a'))
  )
  expect(updateRatchet(updateRatchet('', { b: 5 }), { a: 5 })).toMatch(
    /^# Known failures.*\n- \{ check_id: a.*\n$/
  )
})

test('an entry on several lines keeps its layout, and CRLF stays', () => {
  const formatBlock = (max) => [
    '- check_id: "b #1"',
    `  max_failures: ${max} # was 9`,
    `  until: ${until}`,
    '  reason: r',
    '  # under b'
  ]
  const joinCrlfLines = (...lines) => joinLines(...lines).replaceAll('\n', '\r\n')
  expect(updateRatchet(joinCrlfLines(...formatBlock(5), formatEntry('a')), { a: 5, 'b #1': 3 })).toBe(
    joinCrlfLines(formatEntry('a'), ...formatBlock(3))
  )
})

test('an indented list keeps its comments with their entries', () => {
  const file = joinLines('---', `  ${formatEntry('c')}`, '  # about b', `  ${formatEntry('b')}`)
  expect(updateRatchet(file, { a: 5, b: 5, c: 5 })).toBe(
    joinLines('---', formatEntry('a'), '# about b', formatEntry('b'), formatEntry('c'))
  )
})

test.each([
  ['JSON', JSON.stringify(parseEntries(joinLines(formatEntry('a'), formatEntry('b'))), null, 2)],
  [
    'an alias into a removed entry',
    joinLines(formatEntry('a').replace('r }', '&r r }'), formatEntry('b').replace('r }', '*r }'))
  ],
  ['a ceiling in a reason', `- { check_id: b, reason: "max_failures: 5", max_failures: 5, until: ${until} }`]
])('a file with %s keeps its meaning', (_, file) => {
  expect(parseEntries(updateRatchet(file, { b: 1 }))).toMatchObject([{ check_id: 'b', max_failures: 1 }])
})

test('any id and reason is written on one line and round-trips', async () => {
  const textArbitrary = fc.oneof(
    fc.string({ unit: 'grapheme', minLength: 1 }),
    fc.string({ minLength: 1 }),
    fc.constantFrom('null', '12', 'a\nb', 'a: b, c', "until: '2027-02-03'")
  )
  await fc.assert(
    fc.property(textArbitrary, textArbitrary, (check_id, reason) => {
      const entry = { check_id, until, reason: reason.trim() || 'r' }
      const file = formatRatchet([entry], [], '')
      expect([parseEntries(file), file.split('\n').length]).toEqual([[entry], 3])
    }),
    { seed: 1, numRuns: 300 }
  )
})
