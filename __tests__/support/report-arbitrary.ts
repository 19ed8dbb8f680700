import * as fc from 'fast-check'
import { reportSchema } from '../../src/model/report-schema.ts'

const TEXT_FRAGMENTS = [
  [
    '@octocat',
    '@acme/team',
    '#12',
    'GH-12',
    'acme/shop#12',
    'CVE-2021-44228',
    'deadbeef1',
    ':fire:',
    ':100:',
    'a:1:'
  ],
  ['$x$', '$$', '$`x`$', 'https://bad.example', 'www.bad.example', 'a@bad.example', 'mailto:', 'javascript:'],
  [
    '[x](//bad.example)',
    '![x](y)',
    '[^1]',
    '[x]: y',
    '[x]',
    '[!NOTE]',
    '](',
    '[',
    ']',
    '(',
    ')',
    '!',
    '<//x>'
  ],
  [
    '<img src=x onerror=y>',
    '</script>',
    '</details>',
    '</title>',
    '<!--',
    '-->',
    '<',
    '>',
    '&lt;',
    '&#64;',
    '"',
    "'"
  ],
  [
    '`',
    '``',
    '```',
    '*',
    '**',
    '_',
    '__',
    '~~',
    '|',
    '\\',
    '\\|',
    '#',
    '-',
    '---',
    '=',
    '+',
    '1.',
    '1)',
    ':',
    ',',
    '.'
  ],
  ['::error::x', '::stop-commands::x', '##[error]', '##vso[x]', '::', '##', '%0A', '%', ',file=x'],
  [
    ' ',
    ' ',
    ' ',
    '    ',
    '\t',
    '\n',
    '\n\n',
    '\r',
    '\0',
    '\x1b[31m',
    '\x1b]8;;x\x07',
    '\x1b',
    '\x9b',
    '\x85'
  ],
  ['\u202e', '\u2028', '\ud83d', '😀', '語', 'word', 'x', '7', '/', '../', '%2e%2e/']
].flat()

/** Text built from the special syntax of each output format, occasionally long enough to be truncated. */
export const textArbitrary = fc
  .tuple(
    fc.array(
      fc.oneof(
        { weight: 9, arbitrary: fc.constantFrom(...TEXT_FRAGMENTS) },
        fc.string({ unit: 'binary', maxLength: 3 })
      ),
      { maxLength: 5 }
    ),
    fc.noBias(fc.nat(40))
  )
  .map(([fragments, lengthSelector]) => fragments.join('').repeat(lengthSelector === 40 ? 400 : 1))

function createArbitrary(schema) {
  if ('const' in schema) return fc.constant(schema.const)
  if (schema.enum) return fc.constantFrom(...schema.enum)
  if (schema.type === 'string') return textArbitrary
  if (schema.type === 'boolean') return fc.boolean()
  if (schema.type === 'integer') return fc.integer({ min: schema.minimum ?? 0, max: 5000 })
  if (schema.type === 'array') return fc.array(createArbitrary(schema.items), { maxLength: 3 })
  const fields = Object.entries(schema.properties ?? {}).map(([key, field]) => [key, createArbitrary(field)])
  return fc.record(Object.fromEntries(fields), { requiredKeys: schema.required ?? [] })
}

/** Derived from `reportSchema`, so it covers new fields. A report from a fork may be any of these values. */
export const reportArbitrary = createArbitrary(reportSchema)
