import type { Table, TableSet } from '../model/data-table.ts'
import { getDatasetKey } from '../model/dataset.ts'
import { suggestSpelling } from '../util/spelling.ts'
import { DataFileError } from './errors.ts'

/** Prefers an exact match to a case-insensitive one. */
export const findName = (name: string, candidates: string[]): string | undefined =>
  candidates.includes(name)
    ? name
    : candidates.find((candidate) => getDatasetKey(candidate) === getDatasetKey(name))

const listTableNames = ({ tables }: TableSet): string[] => tables.map(({ name }) => name)

interface SharedTable {
  tableSet: TableSet
  table: Table
}

/** Finds the table `name` in `tableSet`, or else in `otherTableSets`. Throws if several of those have it. */
export function findSharedTable(
  name: string,
  tableSet: TableSet,
  otherTableSets: TableSet[]
): SharedTable | undefined {
  const [firstMatch, secondMatch] = [tableSet, ...otherTableSets].flatMap((candidate) => {
    const tableName = findName(name, listTableNames(candidate))
    const table = candidate.tables.find((other) => other.name === tableName)
    return table ? { tableSet: candidate, table } : []
  })
  if (secondMatch && firstMatch?.tableSet !== tableSet)
    throw new DataFileError(
      `Several files in "files" have the table ${name}. Set another "name" on a flat file, or rename the table`
    )
  return firstMatch
}

/** Like `findSharedTable`, but throws if no file has the table. */
export function resolveSharedTable(
  name: string,
  tableSet: TableSet,
  otherTableSets: TableSet[]
): SharedTable {
  const match = findSharedTable(name, tableSet, otherTableSets)
  if (match) return match
  const hint = suggestSpelling(name, [tableSet, ...otherTableSets].flatMap(listTableNames))
  throw new DataFileError(
    `No readable file in "files" has the table ${name}.${hint} Correct the test, or add the file and check its delivery`
  )
}
