import type { ParseResult } from '../../model/evidence.ts'
import type { ParseContext, ResultFile } from '../../model/reader.ts'
import { hasExpectationList } from './detect.ts'
import { parseGxLog } from './log.ts'
import { parseGxDocument } from './suite.ts'

export function parseResults(file: ResultFile, context: ParseContext): ParseResult | undefined {
  const runs =
    file.format === 'text' ? parseGxLog(file.text, context) : parseGxDocument(file.document, context)
  if (runs) return { is: 'result', runs }
  if (file.format === 'text' || !hasExpectationList(file.document)) return undefined
  return {
    is: 'other',
    description: 'a GX suite definition, which contains no results',
    fix: 'Specify the validation result, or the directory gx/uncommitted/validations.'
  }
}
