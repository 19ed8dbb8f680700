import { globSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, test } from '@jest/globals'
import Ajv from 'ajv'
import { READERS } from '../../src/readers/registry.ts'
import { checkSchema } from '../../src/model/check-schema.ts'
import { datasetSchema } from '../../src/model/dataset-schema.ts'
import {
  getAllRecords,
  CELL_VALUE,
  readFixture,
  listEngineFixtures,
  runGateOnContent,
  runGateOnFixture
} from '../support/fixtures.ts'
import { ROOT } from '../support/process.ts'

const ajv = new Ajv({ allowUnionTypes: true })
const getValidationErrors = (schema, values) =>
  values.flatMap((value) => (ajv.validate(schema, value) ? [] : ajv.errors))

const RESULTS = listEngineFixtures().filter((name) => !/manifest|catalog/.test(name))

test('every reader directory is registered under its name', () => {
  const directories = globSync('*/index.ts', { cwd: join(ROOT, 'src/readers') }).map((path) => dirname(path))
  expect(READERS.map(({ id }) => id).sort()).toEqual(directories.sort())
})

test('the registry loads no package, validator or parser at start-up', () => {
  const paths = new Set([join(ROOT, 'src/readers/registry.ts')])
  const packages = []
  for (const path of paths) {
    for (const [, specifier] of readFileSync(path, 'utf8').matchAll(/^import (?!type )[^']*'([^']+)'/gm)) {
      if (specifier.startsWith('.')) paths.add(join(dirname(path), specifier))
      else if (!specifier.startsWith('node:')) packages.push(specifier)
    }
  }
  expect([...paths]).toContain(join(ROOT, 'src/readers/dbt/index.ts'))
  expect([...packages, ...[...paths].filter((path) => /generated|\/parse\.ts$/.test(path))]).toEqual([])
})

describe.each(RESULTS)('%s', (name) => {
  test('is detected by its reader, and yields valid records with unique ids and no cell value', async () => {
    const report = await runGateOnFixture(name)
    const records = getAllRecords(report)
    expect(report.sources).toMatchObject([{ state: 'read', engine: name.split('/')[0] }])
    expect([
      ...getValidationErrors(checkSchema, records),
      ...getValidationErrors(datasetSchema, report.datasets)
    ]).toEqual([])
    expect(new Set(records.map((record) => record.check_id)).size).toBe(records.length)
    expect([...report.blockers, ...report.warnings].filter((record) => !record.message)).toEqual([])
    expect(JSON.stringify(report)).not.toMatch(CELL_VALUE)
    expect(JSON.stringify(report)).not.toMatch(/(?<!--)select .* from/i)
  })

  test('yields the same report with a BOM and CRLF, and as UTF-16', async () => {
    const windowsText = `\ufeff${readFixture(name).replaceAll('\n', '\r\n')}`
    const report = await runGateOnFixture(name)
    expect(await runGateOnContent(windowsText, {}, name)).toEqual(report)
    expect(await runGateOnContent(Buffer.from(windowsText, 'utf16le'), {}, name)).toEqual(report)
  })
})

test.each([
  'datacontract/fail.json',
  'dbt/errors.json',
  'deequ/fail.json',
  'frictionless/fail.json',
  'openlineage/airflow.jsonl',
  'openlineage/dbt-model-error.jsonl',
  'pandera/values.json',
  'pandera/values-cases.json',
  'gx/suite.json',
  'junit/jest.xml',
  'junit/pytest-parameters.xml',
  'odibi/tests-fail.json',
  'gx/many-faults.json',
  'soda/v3-partitions.log',
  'soda/v3-conversion-error.json',
  'soda/v4-conversion-error.log'
])('show-values shows the cell values in %s, and changes no id', async (name) => {
  const reportWithValues = await runGateOnFixture(name, { 'show-values': 'true' })
  const getIds = (report) => getAllRecords(report).map((record) => record.check_id)
  expect(JSON.stringify(reportWithValues)).toMatch(CELL_VALUE)
  expect(getIds(reportWithValues)).toEqual(getIds(await runGateOnFixture(name)))
})
