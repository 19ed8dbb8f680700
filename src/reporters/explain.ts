import { type Check, isFailing, formatCheckTitle } from '../model/check.ts'
import { type ReportCategory } from '../model/report.ts'
import { STAGE_IDS } from '../model/stages.ts'
import { formatRelation } from './changes.ts'
import { type CheckTitleLookup, getDetailFields } from './details.ts'
import { formatArguments } from './arguments.ts'
import { formatFailureCount, formatHistoryLabel } from './view.ts'

const CATEGORY_DESCRIPTIONS: Record<ReportCategory, string> = {
  blockers: 'It blocks.',
  warnings: 'It is a warning, and does not block.',
  ratcheted: 'It is tolerated, and does not block.',
  overridden: 'It is overridden, and does not block.',
  passed: 'It passed.',
  skipped: 'It was skipped, and does not block.'
}

const LABEL_WIDTH = 15

function describeOriginalResult(check: Check): string {
  const { status, severity, kind, failures, unit = 'rows' } = check
  const count =
    failures === undefined || status === 'error' ? [] : `failures ${formatFailureCount(check)} (${unit})`
  return [`status ${status}`, `severity ${severity}`, `kind ${kind}`].concat(count).join(', ')
}

/** Returns unescaped lines: the record as read, each stage's effect with its policy line, and the outcome. */
export function explainCheck(
  check: Check,
  category: ReportCategory,
  getCheckTitle: CheckTitleLookup
): string[] {
  const { changes = [] } = check
  const unusedStages = STAGE_IDS.filter((id) => !changes.some(({ stage }) => stage === id))
  // The arguments have their own line.
  const details = getDetailFields({ ...check, arguments: undefined }, getCheckTitle)
  const fields: [string, string | undefined][] = [
    ['Id', check.check_id],
    ['Result file', check.source],
    ['As read', describeOriginalResult(check)],
    ['Message', check.message],
    ['Arguments', formatArguments(check)],
    ['Owner', check.owner],
    ...details.map(({ label, text }): [string, string] => [label, text]),
    ['History', formatHistoryLabel(check)],
    ['Pull request', formatRelation(check)],
    ...changes.map(({ stage, why }): [string, string] => ['Stage', `${stage}: ${why}`]),
    ['No effect', isFailing(check) ? unusedStages.join(', ') : undefined],
    ['Outcome', CATEGORY_DESCRIPTIONS[category]]
  ]
  return [
    formatCheckTitle(check),
    ...fields.flatMap(([label, text]) => (text ? `${`${label}:`.padStart(LABEL_WIDTH + 1)} ${text}` : []))
  ]
}
