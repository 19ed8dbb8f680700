import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '@jest/globals'
import { COMMAND_HELP } from '../../src/cli/help.ts'
import { executeProcess, ROOT } from '../support/process.ts'
import { ACTION } from '../support/runner.ts'

const readPage = (page) => readFileSync(join(ROOT, page), 'utf8')

test('the reference lists every input, output and flag of check', () => {
  const page = readPage('docs/inputs.md')
  const rows = [...page.matchAll(/^\| `([\w-]+)` /gm)].map(([, name]) => name)
  expect(rows).toEqual(expect.arrayContaining(Object.keys({ ...ACTION.inputs, ...ACTION.outputs })))
  const flags = COMMAND_HELP.check.match(/--[\w-]+/g)
  expect(flags.filter((flag) => !page.includes(`\`${flag}\``))).toEqual([])
})

test("the README's first command reports the example's known failures", async () => {
  const [, command] = /^```sh\nnode (.+)/m.exec(readPage('README.md'))
  const { code, stdout } = await executeProcess(process.execPath, command.split(' '), { cwd: ROOT })
  expect(code).toBe(1)
  expect(stdout).toMatch(/verdict: NO-GO\n\nBlockers: 4\n[^]*Warnings: 2\n[^]*19 passed/)
})
