import { describe, expect, test } from '@jest/globals'
import { parseCodeOwners } from '../../src/config/code-owners.ts'
import { createRepository, createShopTarget, createTest } from '../support/pull-request.ts'

describe('the parser', () => {
  test.each([
    ['*', ['a', 'a/.b/c'], []],
    ['*.js', ['a.js', 'b/c.js'], ['a.JS', 'a.json', 'ajs']],
    ['/build/logs/', ['build/logs/a', 'build/logs/a/b'], ['a/build/logs/b', 'build/logs']],
    ['docs/*', ['docs/a.md'], ['docs/b/a.md', 'a/docs/b.md', 'Docs/a.md']],
    ['apps/', ['apps/a', 'b/apps/c/d'], ['apps', 'myapps/a']],
    ['**/logs', ['logs/a', 'a/b/logs/c/d'], ['a/logs2/b']],
    ['/apps/github', ['apps/github', 'apps/github/a'], ['apps/github2']],
    ['models/**/orders_?.sql', ['models/orders_1.sql', 'models/a/b/orders_2.sql'], ['models/orders_10.sql']],
    ['models/**', ['models/a', 'models/a/b'], ['a/models/b']],
    ['/my\\ models/(a)+.sql', ['my models/(a)+.sql'], ['my models/a.sql']]
  ])('%s', (pattern, matchingPaths, otherPaths) => {
    const findOwner = parseCodeOwners('CODEOWNERS', `${pattern} @a`)
    expect([...matchingPaths, ...otherPaths].filter(findOwner)).toEqual(matchingPaths)
  })

  test('the last valid line applies, and one without an owner clears it', () => {
    const lines = [
      '# Owners',
      '* @all',
      '/a/ @acme/a @b # and @c',
      '/a/free',
      '/b/ data@example.com',
      '!/a/x @no',
      '/[ab]/ @no',
      '/b/ nobody'
    ]
    const findOwner = parseCodeOwners('CODEOWNERS', lines.join('\r\n'))
    expect(['x', 'a/x', 'a/free/x', 'b/x'].map((path) => findOwner(path)?.owner)).toEqual([
      '@all',
      '@acme/a',
      undefined,
      'data@example.com'
    ])
    expect(findOwner('a/x').location).toEqual({ file: 'CODEOWNERS', line: 3 })
  })
})

describe('the owner of a check', () => {
  const OWNERS = { 'docs/CODEOWNERS': '\ufeff/models/ @acme/analytics\n' }
  const createTarget = (fields, directory) =>
    createShopTarget(createTest('not_null', 'orders', 1, fields), directory)

  test.each([
    ['CODEOWNERS', {}, '@acme/analytics'],
    [
      'the first CODEOWNERS file only',
      { '.github/CODEOWNERS': '/other/ @other', CODEOWNERS: '* @root' },
      undefined
    ],
    ['the engine', createTarget({ meta: { owner: '@engine' } }), '@engine'],
    ['the dataset', { 'dq-gate.yml': { datasets: { orders: { owner: '@dataset' } } } }, '@dataset'],
    [
      'a rule that matches the code owner',
      { 'dq-gate.yml': { rules: [{ match: { owner: '@acme/*' }, owner: '@rule' }] } },
      '@rule'
    ]
  ])('comes from %s', async (_, files, expected) => {
    expect(
      (await createRepository(OWNERS).runOnMain({ ...createTarget(), ...files })).blockers[0].owner
    ).toBe(expected)
  })

  test('satisfies require_owner, by the path from the repository root', async () => {
    const files = { 'dq-gate.yml': { require_owner: true }, ...createTarget({ status: 'warn' }, 'dbt') }
    const { runOnMain } = createRepository(files, { results: 'dbt/target/run_results.json' })
    expect((await runOnMain({ CODEOWNERS: '/models/ @a' })).verdict).toBe('no-go')
    expect((await runOnMain({ CODEOWNERS: '/dbt/models/ @a' })).verdict).toBe('go')
  })

  test('a passing check with a code owner is not counted as unowned', async () => {
    const { runOnMain } = createRepository({
      'dq-gate.yml': { require_owner: true },
      ...createTarget({ status: 'pass' })
    })
    expect((await runOnMain({})).notes).toEqual([expect.stringContaining('no owner')])
    expect((await runOnMain(OWNERS)).notes).toEqual([])
  })

  test('on a pull request comes from the base branch', async () => {
    const files = { ...createTarget(), 'docs/CODEOWNERS': '* @author', CODEOWNERS: '* @author' }
    const report = await createRepository(OWNERS).runOnPullRequest(files, [
      'docs/CODEOWNERS',
      ['CODEOWNERS', 'added']
    ])
    expect(report.blockers[0].owner).toBe('@acme/analytics')
  })
})
