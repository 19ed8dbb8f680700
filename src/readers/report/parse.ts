import validators from '../../generated/report.cjs'
import { GATE_ENGINE, hasCode } from '../../model/codes.ts'
import type { ParseResult } from '../../model/evidence.ts'
import { getFailingChecks, type Report } from '../../model/report.ts'
import { REPORT_VERSION } from '../../model/stored-formats.ts'
import { toObject } from '../../util/json.ts'
import { parseTime } from '../../util/time.ts'
import { truncateText } from '../../util/format.ts'
import { restoreChecks } from './records.ts'
import { restoreRuns } from './runs.ts'
import type { Check } from '../../model/check.ts'

type UnreadableResult = Extract<ParseResult, { is: 'unreadable' }>

const createCorruptResult = (reason: string): UnreadableResult => ({
  is: 'unreadable',
  message: `This dq-gate report is corrupt: ${reason}. Rerun the job that wrote it.`
})

const hasValidTimes = ({ sources }: Report): boolean =>
  sources.every(({ runs = [] }) =>
    runs.every(({ time }) => time === undefined || parseTime(time) !== undefined)
  )

/** For a report without `has_policy`. Only `removed_checks` and evidence blockers need no policy. */
const isPolicyFinding = (check: Check): boolean =>
  (check.engine === GATE_ENGINE && check.kind !== 'evidence' && !hasCode(check, 'removed_checks')) ||
  check.changes?.some(({ stage }) => stage === 'rule') === true

/** Returns `document` with only the fields of the schema, or the reason why it is no valid report. */
export function validateReport(document: unknown): Report | UnreadableResult {
  if (toObject(document).schema_version !== REPORT_VERSION) {
    const message = `The report's schema_version is not ${REPORT_VERSION}. Use the same version of dq-gate in every job.`
    return { is: 'unreadable', message }
  }
  if (!validators.report(document)) {
    const { instancePath, message } = validators.report.errors?.[0] ?? {}
    return createCorruptResult(`${truncateText(instancePath || 'the document', 100)} ${message}`)
  }
  return document
}

/** A report may come from a fork, so only schema fields are kept and its checks are re-evaluated. */
export function parseReport(value: unknown): ParseResult {
  const document = validateReport(value)
  if ('is' in document) return document
  const { shard, commit, verdict, sources, passed, skipped } = document
  if (shard && shard.index > shard.total)
    return createCorruptResult(`shard.index is ${shard.index}, expected at most shard.total (${shard.total})`)
  if (!hasValidTimes(document)) return createCorruptResult('a run in "sources" has an invalid "time"')

  const records = getFailingChecks(document).concat(passed, skipped)
  const checks = restoreChecks(
    records.filter(({ engine, kind }) => engine !== GATE_ENGINE && kind !== 'evidence'),
    new Set(document.own_ratchets)
  )
  const runs = restoreRuns(document, checks)
  if (!runs) return createCorruptResult('"sources" counts more checks than the report contains')
  return {
    is: 'report',
    report: {
      shard,
      commit,
      run: document.run,
      hasPolicy: document.has_policy ?? records.some(isPolicyFinding),
      resultLines: document.result_lines,
      wasNoGo: verdict === 'no-go',
      runs,
      blockers: records.filter(({ kind }) => kind === 'evidence'),
      sources,
      notes: document.evidence_notes ?? []
    }
  }
}
