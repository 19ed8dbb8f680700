// The entry point of the query process. scripts/generate.ts bundles it into generated/query-process.cjs.
import { DataFileError } from '../errors.ts'
import { openReadOnlyDatabase } from '../formats/sqlite/connect.ts'
import { CACHE_SIZE_PRAGMA } from '../formats/sqlite/driver.ts'
import type { QueryRequest, QueryResponse, QueryResult } from './protocol.ts'

function executeQuery({ databases, useSpatialite, query, collectsRowIds }: QueryRequest): QueryResult {
  const [mainDatabase, ...attachedDatabases] = databases
  using database = openReadOnlyDatabase(mainDatabase?.file ?? '', useSpatialite)
  for (const { file, name } of attachedDatabases) database.prepare('ATTACH ? AS ?').run(file, name)
  database.exec(CACHE_SIZE_PRAGMA)
  const statement = database.prepare(query)
  statement.setReturnArrays(true)
  statement.setReadBigInts(true)
  let rowIds = collectsRowIds ? new Set<number>() : undefined
  let rowCount = 0
  for (const [firstValue] of statement.iterate() as Iterable<unknown[]>) {
    rowCount++
    if (typeof firstValue === 'bigint') rowIds?.add(Number(firstValue))
    else rowIds = undefined
  }
  return { rowCount, rowIds: rowIds && [...rowIds].sort((left, right) => left - right) }
}

function handleRequest(request: QueryRequest): QueryResponse {
  try {
    return { result: executeQuery(request) }
  } catch (error) {
    return { errorMessage: (error as Error).message, isDataFileError: error instanceof DataFileError }
  }
}

process.on('message', (request: QueryRequest) => process.send?.(handleRequest(request)))
