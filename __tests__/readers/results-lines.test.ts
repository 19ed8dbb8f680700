import { expect, test } from '@jest/globals'
import * as fc from 'fast-check'
import { ConfigError } from '../../src/model/settings.ts'
import { parseResultEntry, parseResultEntries } from '../../src/config/result-entries.ts'

const PLAIN = { optional: false, allowEmpty: false }

test.each([
  ['a.json', { path: 'a.json' }],
  ['C:\\out\\a.json: Success', { path: 'C:\\out\\a.json', outcome: 'success' }],
  ['"my results/a.json": 0', { path: 'my results/a.json', outcome: 'success', exitCode: 0 }],
  ['a.json: 137', { path: 'a.json', outcome: 'failure', exitCode: 137 }],
  ['a.json:\t-1', { path: 'a.json', outcome: 'failure', exitCode: -1 }],
  ['a.json: optional', { path: 'a.json', optional: true }],
  [
    'a.json: skipped optional, allow-empty',
    { path: 'a.json', outcome: 'skipped', optional: true, allowEmpty: true }
  ]
])('%s', (text, expected) => {
  expect(parseResultEntry(text)).toEqual({ ...PLAIN, ...expected })
})

test.each([
  ['a.json:', 'no outcome after the colon'],
  ['a.json:  optional', 'no outcome after the colon'],
  ['a.json: passed', '"passed" after the colon'],
  ['a.json: success failure', '"failure" after the colon'],
  [': success', 'no path'],
  ['!target/docs/**: optional', 'expected only a file']
])('%s is rejected', (text, message) => {
  expect(() => parseResultEntries(text)).toThrow(message)
})

test('blank lines and comments are ignored', () => {
  expect(parseResultEntries('# dbt\r\n  a.json\r\n\r\nb.json\n').map(({ path }) => path)).toEqual([
    'a.json',
    'b.json'
  ])
})

test('formatting and parsing an entry is a round trip', async () => {
  const path = fc.stringMatching(/^[\w./*][\w ./*:é-]*\w$/)
  const outcome = fc.constantFrom('success', 'failure', 'cancelled', 'skipped')
  await fc.assert(
    fc.property(fc.record({ path, outcome, optional: fc.boolean(), allowEmpty: fc.boolean() }), (line) => {
      const modifiers = [line.outcome, line.optional && 'optional', line.allowEmpty && 'allow-empty'].filter(
        Boolean
      )
      expect(parseResultEntries(`${line.path}: ${modifiers.join(' ')}`)).toEqual([{ ...line }])
    }),
    { seed: 1 }
  )
})

test('any text is parsed or rejected, and the outcome failure is never dropped', async () => {
  const tokens = fc.constantFrom(
    'a',
    ':',
    ': ',
    ' ',
    '\t',
    '"',
    ',',
    '0',
    'success',
    'optional',
    'allow-empty'
  )
  await fc.assert(
    fc.property(fc.string({ unit: tokens }), (rest) => {
      let lines
      try {
        lines = parseResultEntries(`a.json: failure ${rest}`)
      } catch (error) {
        return expect(error).toBeInstanceOf(ConfigError)
      }
      // A later colon makes the word part of a path, which then matches no file.
      expect(lines[0].outcome === 'failure' || lines[0].path.includes('failure')).toBe(true)
    }),
    { seed: 1, numRuns: 500 }
  )
})
