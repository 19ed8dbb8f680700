import type { ErrorObject, ValidateFunction } from 'ajv'
import { toArray, toObject, toTextList, isObject, type JsonObject } from '../util/json.ts'
import { suggestSpelling } from '../util/spelling.ts'
import { quoteText } from '../util/format.ts'
import type { YamlPath, YamlFile } from './yaml.ts'
import { type ConfigErrorDetail, formatConfigError } from '../model/settings.ts'

export interface ValidationError {
  path: YamlPath
  /** States the value found and the value expected. */
  message: string
}

const MAX_ERRORS_PER_FILE = 500

const TYPE_NAMES: Record<string, string> = {
  string: 'a string',
  number: 'a number',
  integer: 'an integer',
  boolean: 'true or false',
  array: 'a list',
  object: 'a mapping'
}

const getErrorPath = ({ instancePath }: ErrorObject): string[] =>
  instancePath
    .split('/')
    .slice(1)
    .map((segment) => segment.replaceAll('~1', '/').replaceAll('~0', '~'))

export function describeValue(value: unknown): string {
  if (value === null || value === '') return 'empty'
  if (Array.isArray(value)) return value.length > 0 ? 'a list' : 'an empty list'
  if (isObject(value)) return Object.keys(value).length > 0 ? 'a mapping' : 'empty'
  return typeof value === 'string' ? quoteText(value) : `${value as number | boolean}`
}

function describeExpectedValue(schema: JsonObject): string {
  const { minimum, maximum, pattern, examples } = schema as {
    minimum?: number
    maximum?: number
  } & JsonObject
  const range =
    minimum === undefined
      ? ''
      : maximum === undefined
        ? ` of ${minimum} or more`
        : ` from ${minimum} to ${maximum}`
  const types = toTextList(schema.type).map(
    (type) => `${TYPE_NAMES[type]}${/number|integer/.test(type) ? range : ''}`
  )
  const formattedExamples = toArray(examples).map((example) =>
    Array.isArray(example) ? `[${example.join(', ')}]` : String(example)
  )
  if (formattedExamples.length === 0) return types.join(', or ')
  return `${pattern ? 'a value' : types.join(', or ')} such as ${formattedExamples.join(' or ')}`
}

/** Returns a hint if adding or removing quotes would give `data` the type that `schema` requires. */
function suggestQuotingFix(data: unknown, schema: JsonObject): string | undefined {
  const acceptsType = (type: RegExp): boolean =>
    toTextList(schema.type).some((typeName) => type.test(typeName))
  if (typeof data === 'number' && acceptsType(/string/) && !schema.pattern)
    return 'Expected a string, so put it in quotes.'
  const isQuoted = (pattern: RegExp): boolean => typeof data === 'string' && pattern.test(data)
  return (acceptsType(/number|integer/) && isQuoted(/^\d+(\.\d+)?$/)) ||
    (acceptsType(/boolean/) && isQuoted(/^(true|false)$/))
    ? 'Remove the quotes.'
    : undefined
}

function toValidationError(error: ErrorObject): ValidationError {
  const { keyword, params, data } = error
  const path = getErrorPath(error)
  const schema = toObject(error.parentSchema)
  const key = path.findLast((segment) => !/^\d+$/.test(segment))
  const subject = /^\d+$/.test(path.at(-1) ?? '')
    ? `an item${key ? ` of "${key}"` : ''}`
    : key
      ? `"${key}"`
      : 'the file'
  if (keyword === 'additionalProperties') {
    const unknownKey = String(params.additionalProperty)
    const knownKeys = Object.keys(toObject(schema.properties))
    const suggestion =
      suggestSpelling(unknownKey, knownKeys) || ` The valid keys are ${knownKeys.join(', ')}.`
    return { path: [...path, unknownKey], message: `unknown key ${quoteText(unknownKey)}.${suggestion}` }
  }
  if (keyword === 'required')
    return { path, message: `${subject} has no "${String(params.missingProperty)}". Add it.` }
  const actualValueText = `${subject} is ${schema.writeOnly ? 'not valid' : describeValue(data)}.`
  if (keyword !== 'enum')
    return {
      path,
      message: `${actualValueText} ${suggestQuotingFix(data, schema) ?? `Use ${describeExpectedValue(schema)}.`}`
    }
  const allowedValues = toTextList(params.allowedValues)
  return {
    path,
    message: `${actualValueText}${suggestSpelling(String(data), allowedValues)} Use one of ${allowedValues.join(', ')}.`
  }
}

/** If the value of `error` is valid in lower case (ERROR, Mon, 26H), replaces it in `root` and returns true. */
function normalizeCase(root: unknown, error: ErrorObject): boolean {
  const { keyword, params, data } = error
  const lowerCaseValue = typeof data === 'string' ? data.trim().toLowerCase() : undefined
  if (lowerCaseValue === undefined) return false
  const isValid =
    keyword === 'enum'
      ? toTextList(params.allowedValues).includes(lowerCaseValue)
      : keyword === 'pattern' && new RegExp(String(params.pattern)).test(lowerCaseValue)
  const path = getErrorPath(error)
  const parent = path
    .slice(0, -1)
    .reduce((node, segment) => (node as JsonObject)[segment], root) as JsonObject
  if (isValid) parent[path.at(-1) ?? ''] = lowerCaseValue
  return isValid
}

export function validateSchema(value: unknown, validate: ValidateFunction): ValidationError[] {
  if (validate(value)) return []
  return (validate.errors ?? [])
    .filter((error) => error.keyword !== 'if' && !normalizeCase(value, error))
    .map(toValidationError)
}

/** Adds each error's location, sorts by line number and removes duplicates. */
export function locateValidationErrors(file: YamlFile, errors: ValidationError[]): ConfigErrorDetail[] {
  const details = errors
    .map(({ path, message }) => ({ message, location: { file: file.name, line: file.getLineNumber(path) } }))
    .sort((a, b) => a.location.line - b.location.line)
  return [...new Map(details.map((detail) => [formatConfigError(detail), detail])).values()].slice(
    0,
    MAX_ERRORS_PER_FILE
  )
}
