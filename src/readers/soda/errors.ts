import type { Check } from '../../model/check.ts'
import type { ParseContext } from '../../model/reader.ts'
import { type ErrorFormat, formatEngineError } from '../../util/engine-errors.ts'
import { createRunErrorCheck } from '../shared/parsing.ts'

const ERROR_FORMAT: ErrorFormat = {
  headingPattern: /^Query execution error in .*?: |Could not execute [a-z ]+ query: (?:\n[^]*?:$)?/m
}

export const formatSodaError = (errorText: string, showValues: boolean): string =>
  formatEngineError(errorText, "Soda's log", showValues, ERROR_FORMAT)

export const createScanErrorCheck = (errorText: string, context: ParseContext): Check =>
  createRunErrorCheck('soda', errorText, context, ERROR_FORMAT)
