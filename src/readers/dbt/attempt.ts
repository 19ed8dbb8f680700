import type { Attempt } from '../../model/evidence.ts'
import { toText, toTextList, type JsonObject } from '../../util/json.ts'
import { getRowStatus } from './rows.ts'

/** The arguments that `dbt retry` copies from the attempt, and that distinguish one invocation from another. */
const IDENTIFYING_ARGUMENTS = ['which', 'select', 'exclude', 'selector', 'target', 'profile']

export const isRetryCommand = (args: JsonObject): boolean =>
  /^\S+ (?:\S+ )*?retry\b/.test(toText(args.invocation_command) ?? '')

/** Hooks run in every attempt, so they do not show which attempt a retry continues. */
const collectNodeIds = (rows: JsonObject[]): Set<string> =>
  new Set(rows.map((row) => String(row.unique_id)).filter((id) => !id.startsWith('operation.')))

export const describeAttempt = (args: JsonObject, rows: JsonObject[]): Attempt => ({
  isRetry: isRetryCommand(args),
  key: JSON.stringify(IDENTIFYING_ARGUMENTS.map((name) => toTextList(args[name]))),
  nodeIds: collectNodeIds(rows),
  retryableIds: collectNodeIds(rows.filter((row) => !['pass', 'success'].includes(getRowStatus(row))))
})
