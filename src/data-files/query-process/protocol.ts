export interface QueryRequest {
  /** The rows of `PRAGMA database_list` that have a file. The first is the main database. */
  databases: { name: string; file: string }[]
  useSpatialite?: boolean
  /** One read-only SELECT. */
  query: string
  /** Whether the first result column may hold row ids. */
  collectsRowIds: boolean
}

export interface QueryResult {
  rowCount: number
  /** The distinct values of the first column in ascending order, if they were requested and are all integers. */
  rowIds?: number[]
}

export type QueryResponse = { result: QueryResult } | { errorMessage: string; isDataFileError: boolean }
