import type { OpenOptions, Snapshot } from '../../../model/data-format.ts'
import type { TableSet } from '../../../model/data-table.ts'
import { getTestColumns } from '../../../model/files.ts'
import { isBlockingFailure } from '../../structure.ts'
import { createSqlConnector } from '../flat-database.ts'
import { detectDialect, listReferencedNames } from './dialect.ts'
import { checkHeader, countReferences } from './header.ts'
import { createCsvTable } from './table.ts'

/** Opens the file as one table. */
export async function openCsvTables(
  snapshot: Snapshot,
  { createTempPath, onProgress }: OpenOptions
): Promise<TableSet> {
  const { policy } = snapshot
  const tests = policy.tests ?? []
  const detectedDialect = await detectDialect(snapshot)
  const { dialect } = detectedDialect
  const referencedNames = listReferencedNames(tests)
  const headerResult = checkHeader(dialect, referencedNames, policy.csv?.header !== undefined)
  const table = createCsvTable(snapshot, detectedDialect, onProgress)
  table.mayLackHeader =
    dialect.headerLine > 0 &&
    countReferences(dialect.header, referencedNames) === 0 &&
    tests.flatMap(getTestColumns).length > 0
  return {
    structureResults: [{ ...headerResult, table: table.name }],
    tables: isBlockingFailure(headerResult) ? [] : [table],
    openSqlConnection: createSqlConnector(table, policy, createTempPath),
    [Symbol.dispose]: () => undefined
  }
}
