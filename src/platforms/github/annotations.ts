import { error, warning } from '@actions/core'
import { type Check, formatCheckTitle } from '../../model/check.ts'
import type { Report } from '../../model/report.ts'
import { sortDistinctErrorsFirst } from '../../reporters/error-groups.ts'
import { isInRepository, getRerunCommand } from '../../reporters/details.ts'
import { escapeLogCommands, sanitizeLine } from '../../util/sanitize.ts'
import { formatReason } from '../../reporters/view.ts'
import { truncateText } from '../../util/format.ts'
import { formatExpectedChangesLine } from '../../reporters/expected-changes.ts'

/** The runner shows 10 annotations per level and step. The remainder is reserved for the verdict and delivery warnings. */
const MAX_ERRORS = 9
const MAX_WARNINGS = 6
const MAX_LINE_LENGTH = 1200

const sanitizeText = (text: string, length: number): string =>
  escapeLogCommands(truncateText(sanitizeLine(text), length))

function annotateChecks(checks: Check[], limit: number, writeAnnotation: typeof error): void {
  const locatedChecks = checks.filter(({ location }) => location && isInRepository(location))
  for (const check of sortDistinctErrorsFirst(locatedChecks).slice(0, limit)) {
    const rerun = getRerunCommand(check)
    const { file = '', line } = check.location ?? {}
    const lines = [
      formatReason(check) || 'The check failed.',
      writeAnnotation === error && formatExpectedChangesLine(check, MAX_LINE_LENGTH),
      check.owner && `Owner: ${check.owner}`,
      rerun && `Rerun: ${rerun}`
    ]
    const message = lines.flatMap((text) => (text ? sanitizeText(text, MAX_LINE_LENGTH) : [])).join('\n')
    writeAnnotation(message, {
      title: sanitizeText(formatCheckTitle(check), 200),
      file: escapeLogCommands(file),
      startLine: line
    })
  }
}

/** Annotates the source lines of the first blockers and warnings. */
export function annotateFailures({ blockers, warnings }: Report): void {
  annotateChecks(blockers, MAX_ERRORS, error)
  annotateChecks(warnings, MAX_WARNINGS, warning)
}
