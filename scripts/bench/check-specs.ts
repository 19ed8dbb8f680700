/** One generated check, independent of the result format. */
export interface CheckSpec {
  dataset: string
  column: string
  isFailing: boolean
  message: string
}

export const groupByDataset = (specs: CheckSpec[]): [string, CheckSpec[]][] => [
  ...Map.groupBy(specs, ({ dataset }) => dataset)
]
