import type { Check } from '../../model/check.ts'
import type { Column } from '../../model/dataset.ts'
import type { SchemaDifferences } from './messages.ts'

/** Counts the columns that differ. The unit is `unknown` if the engine names none. */
export function measureSchemaMiss({
  missing = [],
  unexpected = [],
  retyped = [],
  moved = []
}: SchemaDifferences): Pick<Check, 'missed_by' | 'unit'> {
  const columnCount = missing.length + unexpected.length + retyped.length + moved.length
  return columnCount > 0 ? { missed_by: columnCount, unit: 'columns' } : { unit: 'unknown' }
}

/** Replaces column names that may be cell values: an engine takes the first row of a headerless file as its header. */
export const maskColumnNames = (names: string[]): string[] => names.map((_, index) => `column ${index + 1}`)

export const maskColumns = (columns: Record<string, Column>): Record<string, Column> =>
  Object.fromEntries(maskColumnNames(Object.keys(columns)).map((name) => [name, {}]))

/** Case-insensitive. */
export function hasCommonName(names: string[], otherNames: string[]): boolean {
  const keys = new Set(names.map((name) => name.toLowerCase()))
  return otherNames.some((name) => keys.has(name.toLowerCase()))
}
