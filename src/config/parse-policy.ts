import validators from '../generated/policy.cjs'
import { CHECK_KINDS } from '../model/check-enums.ts'
import type { Policy, PolicyDocument } from '../model/policy.ts'
import { ConfigError } from '../model/settings.ts'
import type { SourceLocation } from '../model/location.ts'
import { compileGlob } from '../util/glob.ts'
import { toArray, toNumber, toObject, toTextList, isObject, type JsonObject } from '../util/json.ts'
import { suggestSpelling } from '../util/spelling.ts'
import { quoteText } from '../util/format.ts'
import { validateFilePolicies } from './validate-files.ts'
import { locateValidationErrors, type ValidationError, validateSchema } from './validation-errors.ts'
import { parseYaml, type YamlPath } from './yaml.ts'
import { normalizeExpectedChanges } from './expected-changes.ts'
import { validateAliases } from './validate-aliases.ts'

function* validateRule(rule: JsonObject, path: YamlPath): Generator<ValidationError> {
  for (const pattern of toTextList(toObject(rule.match).kind)) {
    if (CHECK_KINDS.some((kind) => compileGlob(pattern).test(kind))) continue
    const suggestion = suggestSpelling(pattern, CHECK_KINDS) || ` The kinds are ${CHECK_KINDS.join(', ')}.`
    const message = compileGlob(pattern).test('evidence')
      ? 'no rule changes a blocker of kind "evidence". Remove that kind.'
      : `unknown kind ${quoteText(pattern)}.${suggestion}`
    yield { path: [...path, 'match', 'kind'], message: message }
  }
  if (Object.keys(rule).join() === 'match') {
    yield { path, message: 'the rule has no effect. Set severity, owner, min_pass_rate or required.' }
  }
}

/** Validates what the JSON Schema cannot express. `document` may violate the schema: all errors are reported together. */
function* validateSemantics(document: JsonObject): Generator<ValidationError> {
  yield* validateAliases(document.datasets)
  yield* validateFilePolicies(document.files)
  for (const [index, rule] of toArray(document.rules).entries())
    yield* validateRule(toObject(rule), ['rules', index])
  for (const [name, dataset] of Object.entries(toObject(document.datasets))) {
    const limits = toObject(toObject(dataset).row_count)
    const path = ['datasets', name, 'row_count']
    const [min = 0, max = Infinity] = [limits.min, limits.max].map(toNumber)
    if (min > max)
      yield {
        path,
        message: `"min" (${min}) is greater than "max" (${max}), so no row count can pass. Swap them.`
      }
    if (
      isObject(toObject(dataset).row_count) &&
      Object.keys(limits).every((key) => key === 'days' || key === 'against')
    ) {
      yield {
        path,
        message: '"row_count" sets no limit. Set min, max, change_threshold or warn_threshold.'
      }
    }
  }
}

/** A section whose entries are all commented out parses as `null`, and is treated as absent. */
const removeEmptySections = (value: unknown): unknown =>
  isObject(value)
    ? Object.fromEntries(
        Object.entries(value).filter(
          ([key, entry]) =>
            entry !== null || !/^(rules|datasets|owners|files|alerts|expected_changes)$/.test(key)
        )
      )
    : (value ?? {})

export function parsePolicy(
  name: string,
  text: string
): { policy: Omit<Policy, 'ratchet' | 'getDigests'>; document: PolicyDocument } {
  const file = parseYaml(name, text)
  const value = removeEmptySections(file.value)
  const errors = [
    ...normalizeExpectedChanges(toObject(value).expected_changes),
    ...validateSchema(value, validators.policy),
    ...validateSemantics(toObject(value))
  ]
  if (errors.length > 0) throw new ConfigError(...locateValidationErrors(file, errors))

  const document = value as PolicyDocument
  const getLocation = (...path: YamlPath): SourceLocation => ({ file: name, line: file.getLineNumber(path) })
  const rules = (document.rules ?? []).map((rule, index) => ({
    ...rule,
    location: getLocation('rules', index)
  }))
  const datasets = Object.entries(document.datasets ?? {}).map(([pattern, policy]) => ({
    pattern,
    policy,
    location: getLocation('datasets', pattern)
  }))
  const expected_changes = (document.expected_changes ?? []).map((entry, index) => ({
    ...entry,
    location: getLocation('expected_changes', index)
  }))
  return {
    document,
    policy: { ...document, rules, datasets, expected_changes, hasFile: text !== '', getLocation }
  }
}
