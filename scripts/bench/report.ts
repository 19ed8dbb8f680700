/** Milliseconds and MiB. */
export interface Sample {
  wall: number
  cpu: number
  memory: number
}

/** An upper limit, and the value that was measured for it. */
export interface Goal {
  label: string
  limit: number
  value: number
}

const printCells = (cells: string[]): void => console.log(`| ${cells.join(' | ')} |`)

export function printHeader(): void {
  const titles = ['Work', 'Baseline', 'Time', 'Memory', 'Goal', 'Result']
  printCells(titles)
  printCells(titles.map(() => '---'))
}

const formatSeconds = (milliseconds: number): string => `${(milliseconds / 1000).toFixed(2)} s`

/** Prints one row of the table. With a `baseline`, the time and the memory are also given as ratios to it. */
export function printRow(
  work: string,
  { wall, memory }: Sample,
  goals: Goal[],
  baseline?: Sample & { label: string }
): void {
  const formatRatio = (value: number, baseValue: number | undefined): string =>
    baseValue === undefined ? '' : `${(value / baseValue).toFixed(2)}x, `
  const missedGoals = goals.filter(({ value, limit }) => !(value <= limit))
  const result =
    missedGoals.length > 0 ? `missed: ${missedGoals.map(({ label }) => label).join(', ')}` : 'met'
  printCells([
    work,
    baseline ? `${baseline.label}, ${formatSeconds(baseline.wall)}` : '',
    formatRatio(wall, baseline?.wall) + formatSeconds(wall),
    `${formatRatio(memory, baseline?.memory)}${memory.toFixed(0)} MiB`,
    goals.map(({ label }) => label).join(', '),
    goals.length > 0 ? result : ''
  ])
}

export const createMemoryGoal = ({ memory }: Sample, limit: number): Goal => ({
  label: `${limit} MiB`,
  limit,
  value: memory
})
