import { encodeDefinition } from '../../model/check-definition.ts'
import { type JsonObject, toObject, toText } from '../../util/json.ts'

const omitDefault = (value: unknown, defaultValue?: string): unknown =>
  value === null || value === defaultValue ? undefined : value

/** Returns `Check.definition`. `query` identifies the content of a singular or unit test. */
export function encodeTestDefinition(config: JsonObject, testArguments: JsonObject, query?: unknown): string {
  const { model, column_name, ...otherArguments } = testArguments
  return encodeDefinition({
    where: omitDefault(config.where),
    limit: omitDefault(config.limit),
    error_if: omitDefault(config.error_if, '!= 0'),
    warn_if: omitDefault(config.warn_if, '!= 0'),
    fail_calc: omitDefault(config.fail_calc, 'count(*)'),
    severity: omitDefault(toText(config.severity)?.toLowerCase(), 'error'),
    arguments: Object.keys(otherArguments).length > 0 ? otherArguments : undefined,
    query
  })
}

/** Returns undefined if the manifest lacks the test. */
export function getTestDefinition(node: JsonObject): string | undefined {
  if (node.name === undefined) return undefined
  const metadata = toObject(node.test_metadata)
  // dbt 2 writes no checksum for a test.
  const query = metadata.name
    ? undefined
    : (toText(toObject(node.checksum).checksum ?? node.checksum) ?? node.raw_code ?? node.expect)
  return encodeTestDefinition(toObject(node.config), toObject(metadata.kwargs), query)
}
