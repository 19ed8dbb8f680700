// A Stryker test runner. Stryker's Jest runner reloads every covering test file for each mutant, and its Mocha
// runner restarts for each static mutant; both take hours. This one imports each test file once.
import { globSync, readFileSync, writeFileSync } from 'node:fs'
import { pathToFileURL } from 'node:url'
import { commonTokens, declareFactoryPlugin, PluginKind } from '@stryker-mutator/api/plugin'
import { DryRunStatus, MutantRunStatus, TestStatus } from '@stryker-mutator/api/test-runner'
import { markForReload } from './hooks.js'
import { importTests, runTest } from './jest-globals.js'
import { selectTests } from './select-tests.js'

/** A mutant that passes tests of this much CPU time counts as survived, so the score is a lower bound. */
const MUTANT_BUDGET_MS = Number(process.env.MUTANT_BUDGET_MS ?? 500)
const SLOW_TEST_CPU_MS = 400
const SLOW_TEST_FILES = ['**/{corrupt-files,large-files,nightly-runs,size}.test.ts']
const TEST_FILES =
  '__tests__/{evaluation,history,merge,pull-request,counts,pipeline,data-files,readers,publish,reporters,cli}/**/*.test.ts'

/** Passes the dry run's coverage to the other worker processes. It is in Stryker's sandbox. */
const COVERAGE_FILE = 'test-coverage.json'

const instrumenter = (globalThis.__stryker__ ??= {})
const testsByUrl = new Map()
let coverage

async function loadTests(file, query = '') {
  const url = `${pathToFileURL(file)}${query}`
  if (!testsByUrl.has(url)) testsByUrl.set(url, await importTests(url))
  return testsByUrl.get(url)
}

/** Imports the mutated files first, so that only their own top-level code counts as static. */
async function importMutatedFiles() {
  for (const file of globSync('src/evaluation/**/*.ts')) await import(pathToFileURL(file))
}

async function runAllTests(logger) {
  const tests = []
  const results = []
  const perTest = {}
  for (const file of globSync(TEST_FILES, { exclude: SLOW_TEST_FILES }).sort()) {
    instrumenter.currentTestId = file
    for (const [index, test] of (await loadTests(file)).entries()) {
      const name = (instrumenter.currentTestId = `${file} ${index} ${test.title}`)
      const startUsage = process.threadCpuUsage()
      const { error, isSkipped } = await runTest(test)
      const { user, system } = process.threadCpuUsage(startUsage)
      const cpuMs = (user + system) / 1000
      const hitCounts = instrumenter.mutantCoverage.perTest[name]
      if (error) logger.warn(`Excluded, because it fails without a mutant: ${name}`)
      if (error || isSkipped || !hitCounts || cpuMs > SLOW_TEST_CPU_MS) continue
      const id = tests.length
      tests.push({ id, file, index, cpuMs, mutantIds: Object.keys(hitCounts).map(Number) })
      results.push({ id: String(id), name, status: TestStatus.Success, timeSpentMs: cpuMs })
      perTest[id] = hitCounts
    }
  }
  writeFileSync(COVERAGE_FILE, JSON.stringify(tests))
  const mutantCoverage = { static: instrumenter.mutantCoverage.static, perTest }
  return { status: DryRunStatus.Complete, tests: results, mutantCoverage }
}

function readCoverage() {
  const tests = JSON.parse(readFileSync(COVERAGE_FILE, 'utf8'))
  const testsByMutant = new Map()
  for (const test of tests) for (const id of test.mutantIds) testsByMutant.getOrInsert(id, []).push(test)
  return { tests, testsByMutant, killersByMutant: new Map() }
}

/** A static mutant is in top-level code, so its module and the test file are evaluated again. */
async function runTestWithMutant(test, { activeMutant, mutantActivation, sandboxFileName, hitLimit }) {
  const query = mutantActivation === 'static' ? `?mutant=${activeMutant.id}` : ''
  if (query) markForReload(pathToFileURL(sandboxFileName).href)
  Object.assign(instrumenter, { activeMutant: activeMutant.id, hitCount: 0, hitLimit })
  if (query) instrumenter.hitLimit = Infinity // `hitLimit` counts one evaluation of the module.
  try {
    return await runTest((await loadTests(test.file, query))[test.index])
  } catch (error) {
    return { error: String(error) }
  } finally {
    Object.assign(instrumenter, { activeMutant: undefined, hitCount: undefined })
  }
}

async function runMutant(options) {
  coverage ??= readCoverage()
  const mutantId = Number(options.activeMutant.id)
  const candidates = options.testFilter ? coverage.testsByMutant.get(mutantId) : coverage.tests
  let nrOfTests = 0
  for (const test of selectTests(mutantId, candidates ?? [], coverage, MUTANT_BUDGET_MS)) {
    const unmutatedTest = (await loadTests(test.file))[test.index]
    const { error } = await runTestWithMutant(test, options)
    nrOfTests++
    // A test that also fails without the mutant depends on state from another test, and is no kill.
    if (!error || (await runTest(unmutatedTest)).error) continue
    coverage.killersByMutant.set(mutantId, test)
    const failureMessage = error.slice(0, 200)
    return { status: MutantRunStatus.Killed, killedBy: [String(test.id)], failureMessage, nrOfTests }
  }
  return { status: MutantRunStatus.Survived, nrOfTests }
}

const createRunner = (logger) => ({
  capabilities: () => ({ reloadEnvironment: true }),
  init: importMutatedFiles,
  dryRun: () => runAllTests(logger),
  mutantRun: runMutant
})
createRunner.inject = [commonTokens.logger]

export const strykerPlugins = [declareFactoryPlugin(PluginKind.TestRunner, 'in-process', createRunner)]
