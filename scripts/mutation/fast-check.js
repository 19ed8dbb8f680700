// Replaces fast-check in the tests. A property test is too slow to run for many mutants.
export * from 'fast-check'
export { skipCurrentTest as assert } from './jest-globals.js'
