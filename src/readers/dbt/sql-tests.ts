import { posix } from 'node:path'
import type { CheckDefinition, DefinitionFile } from '../../model/base-commit.ts'
import { encodeDefinition } from '../../model/check-definition.ts'

/** The body of a generic test extends to the next one, so that it includes the macros that it dispatches to. */
const GENERIC_TEST_START = /(?=\{%-?\s*(?:test\s+|macro\s+test_)\w+\s*\()/
const GENERIC_TEST_NAME = /^\{%-?\s*(?:test\s+|macro\s+test_)(\w+)/
/** The default of `test-paths`, except its subdirectories for generic tests and unit test fixtures. */
const SINGULAR_TEST_PATH = /(^|\/)tests\/(?!generic\/|fixtures\/)/

const normalizeSql = (sql: string): string => sql.replace(/\s+/g, ' ').trim()

/** Returns the generic tests that a SQL file implements, or the singular test that it is. */
export function listSqlTests({ path, text, isInCheckDirectory }: DefinitionFile): CheckDefinition[] {
  const genericTests = text.split(GENERIC_TEST_START).flatMap((sql): CheckDefinition[] => {
    const name = GENERIC_TEST_NAME.exec(sql)?.[1]
    return name
      ? [{ name, definition: encodeDefinition({ implementation: normalizeSql(sql) }), isShared: true }]
      : []
  })
  if (genericTests.length > 0 || !(isInCheckDirectory || SINGULAR_TEST_PATH.test(path))) return genericTests
  return [{ name: posix.basename(path, '.sql'), definition: encodeDefinition({ query: normalizeSql(text) }) }]
}
