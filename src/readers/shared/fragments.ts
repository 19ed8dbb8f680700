import type { EngineRun, Fragment, ParseResult } from '../../model/evidence.ts'

/**
 * Creates the result of a file whose runs may continue in other files of its directory. `combineFragments` is called
 * once, with the `value` of each such file by path. It returns the runs by the file that represents them.
 */
export const createFragmentResult = <Value>(
  description: string,
  value: Value,
  combineFragments: (values: Map<string, Value>, showValues: boolean) => Map<string, EngineRun[]>
): ParseResult => ({
  is: 'other',
  description,
  fix: 'Set "results" to the directory that contains it.',
  companion: true,
  fragment: { value, combineFragments: combineFragments as Fragment['combineFragments'] }
})
