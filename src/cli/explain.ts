import { basename, dirname, resolve } from 'node:path'
import type { Report, ReportCategory } from '../model/report.ts'
import { ConfigError } from '../model/settings.ts'
import { createFileLoader } from '../readers/file-loader.ts'
import { validateReport } from '../readers/report/parse.ts'
import { createSkippedTitleLookup } from '../reporters/details.ts'
import { explainCheck } from '../reporters/explain.ts'
import { formatHeadline } from '../reporters/view.ts'
import { formatList, quoteText } from '../util/format.ts'
import { describeJsonError, toObject } from '../util/json.ts'
import { suggestSpelling } from '../util/spelling.ts'
import { parseArguments } from './arguments.ts'
import type { CliEnvironment } from './environment.ts'
import { printLines } from './print.ts'

const FAILING_CATEGORIES: ReportCategory[] = ['blockers', 'warnings', 'overridden', 'ratcheted']
const REPORT_HINT = 'Give the file that "dq-gate check --json FILE" or the action wrote.'

function loadReport(file: string, cwd: string): Report {
  const path = resolve(cwd, file)
  const content = createFileLoader(dirname(path))(basename(path))
  if (!('value' in content)) {
    const reason = 'text' in content ? describeJsonError(content.text, content.error) : content.errorReason
    throw new ConfigError(`${file} ${reason}. ${REPORT_HINT}`)
  }
  if (!('verdict' in toObject(content.value)))
    throw new ConfigError(`${file} is not a dq-gate report. ${REPORT_HINT}`)
  const report = validateReport(content.value)
  if ('is' in report) throw new ConfigError(`${file}: ${report.message}`)
  return report
}

function createUnknownIdError(file: string, checkId: string, knownIds: string[]): ConfigError {
  const containingIds = knownIds.filter((id) => id.includes(checkId))
  const suggestion =
    containingIds.length > 0
      ? ` These ids contain it: ${formatList(containingIds)}.`
      : suggestSpelling(checkId, knownIds)
  return new ConfigError(
    `${file} has no check with the id ${quoteText(checkId)}.${suggestion} Omit the id to explain every failure.`
  )
}

export function runExplainCommand(args: string[], { cwd, stdout }: CliEnvironment): number {
  const [file, checkId, extraArgument] = parseArguments('explain', args, {}).positionals
  if (file === undefined || extraArgument !== undefined)
    throw new ConfigError(
      'explain requires REPORT and accepts one CHECK_ID. Quote an id that contains a space.'
    )
  const report = loadReport(file, cwd)
  const categories =
    checkId === undefined ? FAILING_CATEGORIES : FAILING_CATEGORIES.concat('passed', 'skipped')
  const records = categories.flatMap((category) => report[category].map((check) => ({ check, category })))
  const selectedRecords = records.filter(
    ({ check }) => checkId === undefined || check.check_id === checkId || check.repeat_of === checkId
  )
  if (checkId !== undefined && selectedRecords.length === 0)
    throw createUnknownIdError(
      file,
      checkId,
      records.map(({ check }) => check.check_id)
    )
  const getCheckTitle = createSkippedTitleLookup(report)
  printLines(stdout, [
    formatHeadline(report),
    ...selectedRecords.flatMap(({ check, category }) => [
      '',
      ...explainCheck(check, category, getCheckTitle)
    ]),
    ...(selectedRecords.length === 0 ? ['No check failed.'] : []),
    ...(report.notes.length > 0 ? ['', ...report.notes.map((note) => `Note: ${note}`)] : [])
  ])
  return 0
}
