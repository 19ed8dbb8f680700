import { gzipSync, zstdCompressSync } from 'node:zlib'
import { expect, test } from '@jest/globals'
import { zipSync } from 'fflate'
import { readByteChunks } from '../../src/data-files/formats/byte-stream.ts'
import { buildDatabase, buildTableSql, createFileProject } from '../support/data-files.ts'
import { buildParquet } from '../support/table-formats.ts'
import { createWorkspace } from '../support/workspace.ts'

const CSV = Buffer.from('id\n1\n')
const PARQUET = buildParquet({ id: [1] })

test.each([
  ['a.xlsx', 'an Excel workbook (xlsx)', zipSync({ '[Content_Types].xml': CSV, 'xl/workbook.xml': CSV })],
  ['a.csv', 'a zip archive', zipSync({ 'a.csv': CSV })],
  ['a.csv.zst', 'compressed with zstd', zstdCompressSync(CSV)],
  ['a.csv.gz', 'compressed twice', gzipSync(gzipSync(CSV))],
  ['a.tar.gz', 'a tar archive', gzipSync(`${'a.csv'.padEnd(257, '\0')}ustar\x0000`)],
  ['a.parquet', 'a Git LFS pointer', 'version https://git-lfs.github.com/spec/v1\nsize 5\n'],
  ['a.json', 'an HTML page', '<!DOCTYPE html><title>Sign in</title>'],
  ['a.csv', 'is Parquet, but a.csv', PARQUET],
  ['a.parquet.gz', 'Only CSV and JSON are read from gzip', gzipSync(PARQUET)],
  ['a.db.gz', 'Only CSV and JSON are read from gzip', gzipSync(buildDatabase(buildTableSql('a', 1)))],
  ['a.csv', 'not in a supported format', '{"error":"rate limit"}']
])('the refusal of %s says "%s"', async (path, expectedText, content) => {
  const { blockers } = await createFileProject({ path }).runGate(content)
  expect(blockers).toMatchObject([{ message: expect.stringContaining(expectedText) }])
})

test.each([
  ['download', 'parquet', PARQUET],
  ['a.tsv.gz', 'csv', gzipSync(CSV)],
  ...['PAR1', 'PK', 'ORC', 'BZh1', 'ARROW1'].map((name) => ['download', 'csv', `${name},note\n1,a\n`])
])('%s is read as %s', async (path, format, content) => {
  const project = createFileProject({ path, publish: `out/${path}` })
  await project.runGate(content)
  expect(project.readManifest(`out/${path}`).format).toBe(format)
})

test.each([
  ['a.csv.gz', 'out/a.csv'],
  ['a.parquet', 'out/a.csv'],
  ['a.jsonl', 'out/a.jsonl.gz']
])('%s cannot be published as %s', async (path, publish) => {
  const { blockers } = await createFileProject({ path, publish }).runGate(CSV)
  expect(blockers).toMatchObject([{ message: expect.stringContaining('Use the same extension') }])
})

test('gzip is decompressed up to the limit, and no further', async () => {
  const path = createWorkspace({ 'a.gz': gzipSync(CSV) }).path('a.gz')
  expect(await Array.fromAsync(readByteChunks(path, CSV.length))).toMatchObject([{ bytes: CSV }])
  await expect(Array.fromAsync(readByteChunks(path, CSV.length - 1))).rejects.toThrow('exceeds the limit')
})
