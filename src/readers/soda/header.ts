import { maskColumnNames, maskColumns } from '../shared/schema-differences.ts'
import type { SodaResult } from './result.ts'

/** Whether the result shows that its dataset has a column that a check names. */
function confirmsHeader({
  status,
  kind,
  column,
  columns = {},
  schema = {},
  definition = ''
}: SodaResult): boolean {
  if (kind !== 'schema') return column !== undefined && status !== 'error' && status !== 'skipped'
  const { unexpected = [], retyped = [], moved = [] } = schema
  const definitionWords = new Set(definition.toLowerCase().split(/[\s,:"'[\]{}]+/))
  const names = Object.keys(columns)
  return (
    retyped.length + moved.length > 0 ||
    (unexpected.length > 0 && unexpected.length < names.length) ||
    names.some((name) => definitionWords.has(name.toLowerCase()))
  )
}

/** Masks measured column names in place if expected columns are missing and no result shows one that is present. */
export function maskHeaderlessColumns(results: SodaResult[]): void {
  const suspectResults = results.filter(({ schema }) => schema?.missing?.length)
  if (suspectResults.length === 0) return
  const confirmedDatasets = new Set(results.filter(confirmsHeader).map(({ dataset }) => dataset))
  const maskedDatasets = new Set(suspectResults.map(({ dataset }) => dataset)).difference(confirmedDatasets)
  for (const result of results.filter(({ dataset }) => maskedDatasets.has(dataset))) {
    result.columns &&= maskColumns(result.columns)
    if (result.schema?.unexpected) result.schema.unexpected = maskColumnNames(result.schema.unexpected)
  }
}
