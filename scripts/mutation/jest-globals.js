// Implements @jest/globals and support/cleanup.ts for runner.js.
import childProcess from 'node:child_process'
import { syncBuiltinESMExports } from 'node:module'
import { bind } from 'jest-each'

export { expect } from 'expect'

/** The tests of the file that is being imported. */
let definedTests

/** The running test, with its cleanup callbacks. */
let currentTest

class SkippedTestError extends Error {}

export function skipCurrentTest() {
  if (currentTest) throw new SkippedTestError()
}

export async function importTests(url) {
  definedTests = []
  await import(url)
  return definedTests
}

/** Returns `{ error }` if `body` fails, and `{ isSkipped }` otherwise. */
export async function runTest({ body }) {
  const cleanupCallbacks = []
  currentTest = { cleanupCallbacks }
  try {
    await body()
    return { isSkipped: false }
  } catch (error) {
    return error instanceof SkippedTestError ? { isSkipped: true } : { error: String(error) }
  } finally {
    currentTest = undefined
    for (const callback of cleanupCallbacks) callback()
  }
}

export const describe = (_title, body) => body()
describe.each = bind(describe, false)

/** Tests of size limits are too slow to run for many mutants. */
const isSlowTest = (body) => /\bMAX_\w+/.test(body)

const defineTest = (title, body) => definedTests.push({ title, body })

export const test = (title, body) => isSlowTest(body) || defineTest(title, body)
test.each = (table) => (title, body) => isSlowTest(body) || bind(defineTest, false)(table)(title, body)
test.concurrent = test

/** Test files stay loaded between mutants, so what they create outside a test is removed on exit. */
export const registerCleanup = (callback) =>
  currentTest ? currentTest.cleanupCallbacks.push(callback) : process.once('exit', callback)
process.setMaxListeners(0)

// dist/ is not mutated, so a test that runs it in a child process is skipped.
const { spawn } = childProcess
childProcess.spawn = (...args) => {
  if (String(args[1]).includes('/dist/')) skipCurrentTest()
  return spawn(...args)
}
syncBuiltinESMExports()
