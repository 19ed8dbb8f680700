import { expect, test } from '@jest/globals'
import { computeShortHash } from '../../src/util/hash.ts'

// Stored check ids, definitions and artifact names contain this hash. The first three are FNV-1a's test vectors.
test.each([
  ['', '811c9dc5'],
  ['a', 'e40c292c'],
  ['foobar', 'bf9cf968'],
  ['größe 注文 😀', 'e831afe9'],
  ['\ud800', '03479c4a']
])('the short hash of %j is %s', (text, expected) => expect(computeShortHash(text)).toBe(expected))
