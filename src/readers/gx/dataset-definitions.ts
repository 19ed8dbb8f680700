import {
  type CheckDefinition,
  type DatasetDefinitions,
  type DefinitionFile,
  NO_DATASET
} from '../../model/base-commit.ts'
import { toArray, toObject, toText } from '../../util/json.ts'
import { encodeExpectationDefinition } from './definition.ts'
import { parseExpectation } from './expectation.ts'

/** Returns the expectations of a stored suite, which names no dataset. */
export function listDatasetDefinitions({ document }: DefinitionFile): DatasetDefinitions {
  const { name: suiteName, expectation_suite_name, expectations } = toObject(document)
  const suite = toText(suiteName ?? expectation_suite_name)
  if (suite === undefined) return new Map()
  const checks = toArray(expectations).map((value): CheckDefinition => {
    const { type = 'unknown', kwargs, severity } = parseExpectation(value)
    return {
      name: type,
      column: toText(kwargs.column),
      customName: suite,
      definition: encodeExpectationDefinition(kwargs, severity),
      matchesResult: ({ check_id, name }) => name === type && check_id.startsWith(`gx.${suite}.`)
    }
  })
  return new Map([[NO_DATASET, { settings: '', checks }]])
}
