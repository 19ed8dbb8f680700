import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '@jest/globals'
import { ROOT } from '../support/process.ts'

/** Every key that a schema defines, at any depth, with its path. */
function listSchemaKeys(schema, path = '') {
  if (typeof schema !== 'object' || schema === null) return []
  // `if`, `then` and `else` only refer to keys that `properties` defines.
  const { properties = {}, ...keywords } = { ...schema, if: null, then: null, else: null }
  return [
    ...Object.entries(properties).flatMap(([key, value]) => [
      { path: `${path}/${key}`, description: value.description },
      ...listSchemaKeys(value, `${path}/${key}`)
    ]),
    ...Object.values(keywords).flatMap((value) => listSchemaKeys(value, path))
  ]
}

test.each([
  ['policy', '/datasets/row_count/change_threshold/drop'],
  ['ratchet', '/max_failures']
])('every key of the published %s schema has a description', (name, deepKey) => {
  const keys = listSchemaKeys(JSON.parse(readFileSync(join(ROOT, `schemas/${name}.schema.json`), 'utf8')))
  expect(keys.map(({ path }) => path)).toContain(deepKey)
  expect(keys.filter(({ description }) => !description)).toEqual([])
})
