import { normalize } from 'node:path'
import { findContainerByExtension } from '../model/data-format.ts'
import { expandFilename } from '../model/file-patterns.ts'
import { parseRangeLimit, compilePattern, type TestType } from '../model/files.ts'
import { toArray, toObject, toText, type JsonObject } from '../util/json.ts'
import { validateCsvOptions } from './validate-csv.ts'
import { describeValue, type ValidationError } from './validation-errors.ts'
import type { YamlPath } from './yaml.ts'

/** A test must have at least one key from each inner array of its type. */
const REQUIRED_KEYS: Record<TestType, string[][]> = {
  not_null: [['columns', 'column']],
  unique: [['columns', 'column']],
  range: [['column'], ['min', 'max']],
  accepted_values: [['column'], ['values']],
  regex: [['column'], ['pattern']],
  freshness: [['column'], ['max_age']],
  extent: [['bbox']],
  relationships: [['column'], ['to'], ['field']],
  sql: [['query']]
}
const OPTIONAL_KEY: Partial<Record<TestType, string>> = { extent: 'columns', sql: 'spatialite' }
const TYPE_SPECIFIC_KEYS = new Set([...Object.values(REQUIRED_KEYS).flat(2), ...Object.values(OPTIONAL_KEY)])

type KeyError = [key: string, message: string]

function* validateTestKeys(test: JsonObject, type: TestType): Generator<KeyError> {
  const allowedKeys = [...REQUIRED_KEYS[type].flat(), OPTIONAL_KEY[type] ?? []].flat()
  const unexpectedKeys = Object.keys(test).filter(
    (key) => TYPE_SPECIFIC_KEYS.has(key) && !allowedKeys.includes(key)
  )
  for (const key of unexpectedKeys)
    yield [key, `a test of type ${type} does not accept "${key}". Its keys are ${allowedKeys.join(', ')}.`]
  for (const keys of REQUIRED_KEYS[type].filter((alternatives) =>
    alternatives.every((key) => test[key] === undefined)
  ))
    yield ['type', `a test of type ${type} needs ${keys.map((key) => `"${key}"`).join(' or ')}. Add it.`]
  if (unexpectedKeys.length === 0 && test.column !== undefined && test.columns !== undefined)
    yield ['column', 'the test has both "column" and "columns". Keep one.']
}

function* validateRange(test: JsonObject): Generator<KeyError> {
  const [min, max] = (['min', 'max'] as const).map((key) => parseRangeLimit(test[key], key, Date.now()))
  for (const [key, limit] of Object.entries({ min, max })) {
    if (typeof test[key] === 'string' && !limit)
      yield [
        key,
        `"${key}" is ${describeValue(test[key])}. Use a number, a date as YYYY-MM-DD, today or tomorrow.`
      ]
  }
  if (!min || !max) return
  if (min.isTime !== max.isTime)
    yield [
      'max',
      `"min" is ${describeValue(test.min)} and "max" is ${describeValue(test.max)}. Use two dates or two numbers.`
    ]
  else if (min.value > max.value)
    yield [
      'max',
      `"min" (${describeValue(test.min)}) is greater than "max" (${describeValue(test.max)}), so no row can pass. Swap them.`
    ]
}

function* validateTestValues(test: JsonObject): Generator<KeyError> {
  const { bbox, pattern, type, columns } = test
  const [west = 0, south = 0, east = 0, north = 0] = toArray(bbox) as number[]
  if (Array.isArray(bbox) && (bbox.length !== 4 || west > east || south > north))
    yield ['bbox', `"bbox" is [${bbox.join(', ')}]. Expected four numbers: min x, min y, max x, max y.`]
  if (type === 'extent' && Array.isArray(columns) && columns.length !== 2)
    yield ['columns', `"columns" has length ${columns.length}. An extent test requires two columns: x and y.`]
  try {
    compilePattern(toText(pattern) ?? '')
  } catch (error) {
    const cause = (error as Error).message.split(': ').at(-1)
    yield ['pattern', `"pattern" is not a valid JavaScript regular expression (${cause}). Correct it.`]
  }
}

/** YAML rounds an integer to a double, which changes one of over 15 significant digits. */
function* validateExactIntegers(test: JsonObject): Generator<KeyError> {
  const isRounded = (value: unknown): boolean =>
    typeof value === 'number' &&
    Math.abs(value) > Number.MAX_SAFE_INTEGER &&
    Number(value.toPrecision(15)) !== value
  for (const key of ['min', 'max', 'values'])
    if ([test[key]].flat().some(isRounded))
      yield [key, `"${key}" has an integer above 2^53, which YAML rounds. Put it in quotes.`]
}

function* validateOnFail({ on_fail, type, severity }: JsonObject, file: JsonObject): Generator<KeyError> {
  if (on_fail === 'fail' && severity === 'warn')
    yield ['on_fail', '"on_fail: fail" makes the test critical, and "severity: warn" a warning. Keep one.']
  if (on_fail !== 'quarantine') return
  if (type === 'freshness')
    yield ['on_fail', 'a freshness test has no failing rows to quarantine. Remove "on_fail".']
  else if (file.quarantine === undefined)
    yield ['on_fail', '"on_fail: quarantine" requires an output path. Set "quarantine" on the file.']
}

function* validateFileTest(test: JsonObject, file: JsonObject, path: YamlPath): Generator<ValidationError> {
  const type = String(test.type) as TestType
  if (!Object.hasOwn(REQUIRED_KEYS, type)) return
  const errors = [
    ...validateTestKeys(test, type),
    ...validateRange(test),
    ...validateTestValues(test),
    ...validateExactIntegers(test),
    ...validateOnFail(test, file)
  ]
  for (const [key, message] of errors) yield { path: [...path, key], message }
}

const hasGzipExtension = (path: string): boolean => /\.gz$/i.test(path)

/** Whether both extensions are known and imply different file formats or compression. */
function hasFormatMismatch(path: string, otherPath: string): boolean {
  const [container, otherContainer] = [path, otherPath].map(findContainerByExtension)
  if (container === undefined || otherContainer === undefined) return false
  return container !== otherContainer || hasGzipExtension(path) !== hasGzipExtension(otherPath)
}

/** Validates the constraints on `files` that its JSON Schema cannot express. */
export function* validateFilePolicies(files: unknown): Generator<ValidationError> {
  const usedPaths = new Set<string>()
  for (const [index, file] of toArray(files).map(toObject).entries()) {
    const sourcePath = toText(file.path) ?? ''
    for (const key of ['path', 'publish', 'quarantine']) {
      const [name, path] = [expandFilename(toText(file[key]) ?? '', sourcePath), ['files', index, key]]
      if (!name) continue
      if (key !== 'path' && /[*?]|\{\w+\}/.test(expandFilename(String(file[key]), '')))
        yield {
          path,
          message: `"${key}" is ${String(file[key])}. Expected a path with no wildcard, and no placeholder but {filename}.`
        }
      if (usedPaths.has(normalize(name)))
        yield { path, message: `${name} is already named in "files". Use a distinct path for "${key}".` }
      if (/[\\/]$/.test(name))
        yield { path, message: `"${key}" is the directory ${name}. Expected a file path.` }
      if (hasFormatMismatch(name, sourcePath))
        yield {
          path,
          message: `"${key}" is ${name}, but is written in the format of ${sourcePath}. Use the same extension.`
        }
      usedPaths.add(normalize(name))
    }
    yield* validateCsvOptions(file, ['files', index])
    for (const [testIndex, test] of toArray(file.tests).entries())
      yield* validateFileTest(toObject(test), file, ['files', index, 'tests', testIndex])
  }
}
