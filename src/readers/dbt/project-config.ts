import type { CheckDefinition } from '../../model/base-commit.ts'
import { encodeDefinition } from '../../model/check-definition.ts'
import { isObject, type JsonObject, toObject } from '../../util/json.ts'

const VERDICT_KEYS = new Set(['where', 'limit', 'error_if', 'warn_if', 'fail_calc', 'severity', 'enabled'])

/** Describes the test settings in dbt_project.yml. Each setting's value maps a resource path to its value there. */
export function describeProjectConfig({ data_tests, tests, unit_tests }: JsonObject): CheckDefinition {
  const settings: Record<string, JsonObject> = {}
  const collectSettings = (config: unknown, resourcePath: string): void => {
    for (const [name, value] of Object.entries(toObject(config))) {
      const key = name.replace(/^\+/, '')
      if (isObject(value) && key === name) collectSettings(value, `${resourcePath}.${name}`)
      else if (VERDICT_KEYS.has(key)) (settings[key] ??= {})[resourcePath] = value
    }
  }
  collectSettings({ data_tests: data_tests ?? tests, unit_tests }, '')
  return {
    name: 'tests in dbt_project.yml',
    definition: encodeDefinition(settings),
    isShared: true,
    matchesResult: () => true
  }
}
