import { expect, test } from '@jest/globals'
import { diffDefinitionFiles } from '../../../src/evaluation/pull-request/diff-definitions.ts'
import { formatSettingChanges } from '../../../src/evaluation/setting-changes.ts'
import { createCheck } from '../../support/evaluation.ts'

const defineCheck = (definition, fields) => ({ name: 'unique', column: 'Id', definition, ...fields })
const [A, B] = [defineCheck('a=1', { customName: 'a' }), defineCheck('b=1', { customName: 'b' })]

function createVersions(baseEntry, headEntry, dataset = 'Orders') {
  const toDefinitions = (entry) => new Map(entry && [[dataset, { settings: '', checks: [], ...entry }]])
  return {
    path: 'x.yml',
    engine: 'dbt',
    baseDefinitions: toDefinitions(baseEntry),
    headDefinitions: toDefinitions(headEntry)
  }
}

const describeDifferences = ({ redefinedChecks, removedChecks }) => [
  ...redefinedChecks.map(({ changes }) => formatSettingChanges(changes)),
  ...removedChecks.map(({ subject }) => `${subject} removed`)
]

test.each([
  [{ checks: [A, B] }, { checks: [B, A] }, 'none', []],
  [undefined, {}, 'none', []],
  [{}, undefined, 'none', []],
  [undefined, { checks: [A] }, 'checks', []],
  [{ checks: [A] }, undefined, 'checks', ['Orders.Id removed']],
  [{ checks: [{ ...A, isShared: true }] }, undefined, 'checks', []],
  [{ settings: 'x' }, { settings: 'y' }, 'settings', []],
  [{ settings: 'x' }, { settings: 'x' }, 'none', []],
  [{ checks: [A] }, { checks: [{ ...A, column: undefined }] }, 'checks', ['Orders.Id removed']],
  [{ checks: [A] }, { checks: [{ ...A, name: 'x' }] }, 'checks', ['Orders.Id removed']],
  [{ checks: [defineCheck('query=1')] }, { checks: [defineCheck('query=1', { name: 'x' })] }, 'none', []],
  [
    { checks: [defineCheck('query=1')] },
    { checks: [defineCheck('query=1', { column: 'x' })] },
    'checks',
    ['Orders.Id removed']
  ],
  [
    { checks: [A, B] },
    { checks: [{ ...B, definition: 'b=2' }, defineCheck('a=2')] },
    'checks',
    ['b changed', 'a changed']
  ]
])('%j becomes %j', (baseEntry, headEntry, entryChange, expected) => {
  const differences = diffDefinitionFiles([createVersions(baseEntry, headEntry)])
  expect([...differences.entryChanges.get('x.yml')]).toEqual([['orders', entryChange]])
  expect(describeDifferences(differences)).toEqual(expected)
})

test('a check may move between files', () => {
  expect(
    describeDifferences(
      diffDefinitionFiles([createVersions({ checks: [A] }), createVersions(undefined, { checks: [A] })])
    )
  ).toEqual([])
})

test.each([
  [{}, 'Orders', {}, true],
  [{}, 'Orders', { engine: 'gx' }, false],
  [{}, 'Orders', { name: 'x' }, false],
  [{ matchesResult: () => true }, 'Orders', { name: 'x' }, true],
  [{}, 'Orders', { column: undefined }, false],
  [{ column: undefined }, 'Orders', {}, true],
  [{}, 'Orders', { dataset: undefined }, false],
  [{}, '', {}, true],
  [{}, 'raw', { original_dataset: 'raw' }, true]
])('the definition %j of %j matches the result %j: %s', (fields, dataset, resultFields, expected) => {
  const [{ matchesResult }] = diffDefinitionFiles([
    createVersions({ checks: [{ ...A, ...fields }] }, undefined, dataset)
  ]).removedChecks
  expect(matchesResult(createCheck('unique', { dataset: 'orders', column: 'ID', ...resultFields }))).toBe(
    expected
  )
})
