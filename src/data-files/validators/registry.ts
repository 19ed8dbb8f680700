import type { Kind } from '../../model/check.ts'
import type { TestType } from '../../model/files.ts'
import { createExtentValidator } from './extent.ts'
import { createFreshnessValidator } from './freshness.ts'
import { createRelationshipsValidator } from './relationships.ts'
import { createUniqueValidator } from './unique.ts'
import type { RowValidator, ValidatorContext } from './validator.ts'
import {
  createAcceptedValuesValidator,
  createNotNullValidator,
  createRangeValidator,
  createRegexValidator
} from './values.ts'

interface TestDefinition {
  kind: Kind
  /** Undefined for `sql`, which queries the file instead of receiving batches. */
  createValidator?: (context: ValidatorContext) => RowValidator | Promise<RowValidator>
  /** The result depends on several rows, so removing rejected rows can make it fail. */
  isCrossRow?: boolean
  /** One batch can take unbounded time, so it runs under the file's timeout. */
  canBacktrack?: boolean
}

/** Each test type has one implementation for all formats. */
export const TEST_DEFINITIONS: Record<TestType, TestDefinition> = {
  not_null: { kind: 'completeness', createValidator: createNotNullValidator },
  unique: { kind: 'uniqueness', createValidator: createUniqueValidator },
  range: { kind: 'validity', createValidator: createRangeValidator },
  accepted_values: { kind: 'validity', createValidator: createAcceptedValuesValidator },
  regex: { kind: 'validity', createValidator: createRegexValidator, canBacktrack: true },
  freshness: { kind: 'freshness', createValidator: createFreshnessValidator, isCrossRow: true },
  extent: { kind: 'validity', createValidator: createExtentValidator },
  // The kind `integrity` would make it a structure check, which nothing can tolerate.
  relationships: { kind: 'validity', createValidator: createRelationshipsValidator, isCrossRow: true },
  sql: { kind: 'logic', isCrossRow: true }
}
