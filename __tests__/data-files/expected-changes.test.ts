import { describe, expect, test } from '@jest/globals'
import { buildDatabase, buildTableSql, createFileProject } from '../support/data-files.ts'
import { OVERRIDE } from '../support/history.ts'

const buildShop = (rowCounts) =>
  buildDatabase(
    Object.entries(rowCounts)
      .map(([table, rowCount]) => buildTableSql(table, rowCount))
      .join('')
  )
const buildCsv = (header, rowCount) => `${header}\n${`${header.replace(/\w+/g, '1')}\n`.repeat(rowCount)}`
const listProposals = ({ blockers }) => blockers.flatMap(({ expected_changes }) => expected_changes)
const CHANGED_SHOP = buildShop({ orders: 40, refunds: 5 })

describe.each([
  ['the published manifest', { publish: 'site/data' }, {}],
  ['the history', {}, { state: 'state.json' }]
])('against %s', (_, entry, options) => {
  test.each([
    ['shop.db', buildShop({ orders: 100, items: 5 }), CHANGED_SHOP, 3],
    ['orders.csv', buildCsv('id,fax', 100), buildCsv('id,city', 20), 2]
  ])(
    'every proposed entry for %s is needed, and the change becomes the baseline',
    async (path, before, after, minEntryCount) => {
      const files = [{ path, ...entry }]
      const project = createFileProject(files)
      await project.runGate(before, options)
      const entries = listProposals(await project.runGate(after, options))
      expect(entries.length).toBeGreaterThanOrEqual(minEntryCount)
      const getVerdict = async (expected_changes, runOptions) => {
        project.write({ 'dq-gate.yml': { files, expected_changes } })
        return (await project.runGate(undefined, { ...options, ...runOptions })).verdict
      }
      for (const index of entries.keys()) expect(await getVerdict(entries.toSpliced(index, 1))).toBe('no-go')
      expect(await getVerdict(entries, { isPullRequest: true })).toBe('go')
      expect(await getVerdict([])).toBe('no-go')
      expect(await getVerdict(entries)).toBe('go')
      expect(await getVerdict([])).toBe('go')
    }
  )

  test('an override needs no scope for the tables of one file, and takes a path for one of two files', async () => {
    const project = createFileProject([{ path: 'shop.db', ...entry }, { path: 'other.db' }])
    const runGate = (shop, userCount, override) => {
      project.deliverFile('other.db', buildShop({ users: userCount }))
      return project.runGate(shop, { state: 'state.json', ...override })
    }
    await runGate(buildShop({ orders: 100, items: 5 }), 100)
    expect((await runGate(CHANGED_SHOP, 100, { ...OVERRIDE, isPullRequest: true })).verdict).toBe('go')
    expect((await runGate(CHANGED_SHOP, 1, OVERRIDE)).overridden).toEqual([])
    const { blockers, overridden } = await runGate(CHANGED_SHOP, 1, {
      ...OVERRIDE,
      'override-scope': 'shop.db'
    })
    expect([blockers.map(({ subject }) => subject), overridden.length]).toEqual([['users'], 3])
  })

  test('a new alias for a table is no drift, and keeps its baseline', async () => {
    const files = [{ path: 'shop.db', ...entry }]
    const project = createFileProject(files)
    await project.runGate(buildShop({ orders: 100 }), options)
    project.write({ 'dq-gate.yml': { files, datasets: { sales: { aliases: ['orders'] } } } })
    for (const rowCount of [101, 102])
      expect((await project.runGate(buildShop({ orders: rowCount }), options)).verdict).toBe('go')
    expect(listProposals(await project.runGate(buildShop({ orders: 1 }), options))).toMatchObject([
      { dataset: 'sales', rows: 1 }
    ])
  })
})
