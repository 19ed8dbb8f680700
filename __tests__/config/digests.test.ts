import { expect, test } from '@jest/globals'
import { parsePolicyFiles } from '../../src/config/parse-files.ts'

const getDigests = (policy, ratchet = '') =>
  parsePolicyFiles(
    { name: 'dq-gate.yml', text: policy },
    { name: 'dq-gate.ratchet.yml', text: ratchet }
  ).getDigests()

const POLICY = 'rules: [{ match: { dataset: orders }, severity: warn }]'
const RATCHET = '- { check_id: a, max_failures: 5, until: 2027-02-03, reason: known }'

test('the digests equal those in a stored version 1 history', () => {
  expect(getDigests(POLICY, RATCHET)).toEqual({ policy: 'bb0fd3c1', ratchet: 'c1660076' })
})

test('comments and line numbers do not affect the digests', () => {
  expect(getDigests(`# comment\n${POLICY}`, `\n# comment\n${RATCHET}`)).toEqual(getDigests(POLICY, RATCHET))
})

test.each(['orders', 'location', 'at'])(
  'a changed limit of the dataset %s changes the policy digest',
  (name) => {
    const getDigest = (min) => getDigests(`datasets: { ${name}: { row_count: { min: ${min} } } }`).policy
    expect(getDigest(1)).not.toBe(getDigest(1000))
  }
)
