import { normalizeEncoding } from '@exodus/bytes/encoding-lite.js'
import { findFormatByExtension } from '../model/data-format.ts'
import { type JsonObject, toObject, toText } from '../util/json.ts'
import { describeValue, type ValidationError } from './validation-errors.ts'
import type { YamlPath } from './yaml.ts'

const DATE_FORMAT = /^(?:(?:YYYY|YY|M{1,4}|DD?)[-/., ]*){3}$/

const isValidDateFormat = (format: string): boolean =>
  DATE_FORMAT.test(format) &&
  format.match(/Y+|M+|D+/g)?.length === 3 &&
  ['Y', 'M', 'D'].every((letter) => format.includes(letter))

/** By key, the test of a valid value and the description of one. */
const VALUE_RULES: Record<string, [isValid: (value: string) => boolean, expectedText: string]> = {
  delimiter: [(value) => /^[^"\r\n]$/.test(value), 'one character, such as ";" or, in double quotes, "\\t"'],
  encoding: [
    (value) => ![null, 'replacement'].includes(normalizeEncoding(value)),
    'the name of an encoding, such as windows-1252, iso-8859-2, utf-16le or shift_jis'
  ],
  date_format: [
    isValidDateFormat,
    'a date of YYYY or YY, MM or MMM, and DD, such as DD/MM/YYYY. A time of day after the date needs no format'
  ]
}

/** Validates the constraints on the `csv` key of the `files` entry at `path` that its JSON Schema cannot express. */
export function* validateCsvOptions(file: JsonObject, path: YamlPath): Generator<ValidationError> {
  if (file.csv === undefined) return
  const sourcePath = toText(file.path) ?? ''
  if ((findFormatByExtension(sourcePath) ?? 'csv') !== 'csv')
    yield {
      path: [...path, 'csv'],
      message: `"csv" does not apply to the format of ${sourcePath}. Remove it.`
    }
  for (const [key, [isValid, expectedText]] of Object.entries(VALUE_RULES)) {
    const value = toObject(file.csv)[key]
    if (typeof value === 'string' && !isValid(value))
      yield {
        path: [...path, 'csv', key],
        message: `"${key}" is ${describeValue(value)}. Use ${expectedText}.`
      }
  }
}
