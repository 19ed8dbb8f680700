import { toText, type JsonObject } from '../../util/json.ts'
import type { DbtManifest } from './manifest.ts'

/** The subquery that --empty substitutes for each ref() and source(). */
const EMPTY_SUBQUERY = /\(select \* from [^()]{1,400} limit 0\)/

const hasEmptySubquery = ({ compiled_code, raw_code }: JsonObject): boolean =>
  EMPTY_SUBQUERY.test(toText(compiled_code) ?? '') && !toText(raw_code)?.includes('limit 0')

/** Whether dbt ran with --empty. dbt 2 does not record the flag, so it is inferred from the compiled SQL. */
export function isEmptyRun(args: JsonObject, rows: JsonObject[], manifest: DbtManifest): boolean {
  if ('empty' in args || 'invocation_command' in args) return args.empty === true
  return rows.some((row) => {
    const id = toText(row.unique_id) ?? ''
    return id.startsWith('test.') && hasEmptySubquery(manifest.getNode(id))
  })
}
