import { globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '@jest/globals'
import { ROOT } from '../support/process.ts'

const readFile = (path) => readFileSync(join(ROOT, path), 'utf8')
const stripComments = (code) => code.replace(/^\s*(\/\/|\/?\*).*/gm, '')

test('every message that the troubleshooting page quotes is still in the source', () => {
  const source = globSync('src/**/*.ts', { cwd: ROOT }).map(readFile).map(stripComments).join('\n')
  const quotedMessages = [...readFile('docs/troubleshooting.md').matchAll(/^\| `([^`]+)`/gm)].map(
    ([, message]) => message
  )
  expect(quotedMessages.length).toBeGreaterThan(30)
  expect(quotedMessages.filter((message) => !source.includes(message))).toEqual([])
})
