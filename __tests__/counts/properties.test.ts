import { describe, expect, test } from '@jest/globals'
import * as fc from 'fast-check'
import { COUNTING_METHODS } from '../support/engine-counts.ts'
import { runCli } from '../support/entry-points.ts'
import { createWorkspace } from '../support/workspace.ts'

const DEFECTIVE_CELLS = { null: [null], duplicate: [-1, -2], invalid: [100, 101] }
const RATCHET_FILE = 'dq-gate.ratchet.yml'

/** A column with at least two defective cells, and a copy in which more cells have a defect that it already has. */
const createColumnsArbitrary = (defect) =>
  fc
    .record({
      defects: fc.array(fc.constantFrom(...DEFECTIVE_CELLS[defect]), { minLength: 1, maxLength: 4 }),
      validCount: fc.integer({ min: 10, max: 30 }),
      damagedCount: fc.integer({ min: 1, max: 10 }),
      isAppended: fc.boolean()
    })
    .map(({ defects, validCount, damagedCount, isAppended }) => {
      const accepted = [...defects, ...defects, ...Array.from({ length: validCount }, (_, index) => index)]
      const retained = isAppended ? accepted : accepted.slice(0, -damagedCount)
      return { accepted, worse: [...retained, ...Array(damagedCount).fill(defects[0])] }
    })

/** Returns a function that writes the engine's output for `cells` and runs a command on it. */
function createGate(createFiles, basePolicy) {
  const cwd = createWorkspace()
  async function runCommand(cells, command, ...args) {
    const { policy, ...files } = createFiles(cells)
    cwd.write({ ...files, 'dq-gate.yml': { ...basePolicy, ...policy } })
    const results = policy ? [] : Object.keys(files).slice(0, 1)
    // Odibi's findings are warnings here.
    const failOn = command === 'check' ? ['--fail-on', 'warning'] : []
    return runCli([command, ...results, '--max-age', 'off', ...failOn, ...args], { cwd })
  }
  return { cwd, runCommand }
}

describe.each(COUNTING_METHODS)('%s', (_, defect, isComparable, createFiles) => {
  const assertProperty = (predicate) =>
    fc.assert(fc.asyncProperty(createColumnsArbitrary(defect), predicate), { seed: 12, numRuns: 5 })
  const unchangedExitCode = isComparable ? 0 : 1

  test('the ratchet keeps a bounded failure a go, and a worse table is a go only with unlimited', () =>
    assertProperty(async ({ accepted, worse }) => {
      const { cwd, runCommand } = createGate(createFiles)
      const { stdout } = await runCommand(accepted, 'ratchet', '--reason', 'known')
      expect((await runCommand(accepted, 'check')).code).toBe(unchangedExitCode)
      expect((await runCommand(worse, 'check')).code).toBe(1)

      const waiver = /^- .*unlimited.*/m.exec(stdout)?.[0]
      expect(waiver === undefined).toBe(isComparable)
      if (isComparable) return
      cwd.write({ [RATCHET_FILE]: waiver.replace('unlimited', '1000') })
      expect((await runCommand(worse, 'check')).code).toBe(1)
      cwd.write({ [RATCHET_FILE]: waiver })
      expect((await runCommand(worse, 'check')).code).toBe(0)
    }))

  test('only_new keeps a bounded failure a go, and a worse table is never a go', () =>
    assertProperty(async ({ accepted, worse }) => {
      const { runCommand } = createGate(createFiles, { only_new: true })
      const checkColumn = async (cells, ...args) =>
        (await runCommand(cells, 'check', '--state', 'state.json', ...args)).code
      expect(await checkColumn(accepted)).toBe(1)
      expect(await checkColumn(accepted, '--pull-request')).toBe(unchangedExitCode)
      expect(await checkColumn(worse, '--pull-request')).toBe(1)
    }))
})
