import { appendFileSync, statSync, writeFileSync } from 'node:fs'

export const getFileSizeMb = (path: string): number => Math.round(statSync(path).size / 1e6)

/** Returns a deterministic value in [0, 1). */
export const computePseudoRandom = (row: number, salt: number): number =>
  (Math.imul(row + 1, 2654435761 + salt * 7919) >>> 0) / 2 ** 32

export const getRowDate = (row: number): string =>
  new Date(Date.UTC(2024, 0, 1 + (row % 700))).toISOString().slice(0, 10)

export function writeCsv(
  path: string,
  header: string,
  rows: number,
  formatRow: (row: number) => string
): void {
  writeFileSync(path, `${header}\n`)
  for (let startRow = 0; startRow < rows; startRow += 10_000)
    appendFileSync(
      path,
      Array.from({ length: 10_000 }, (_, index) => `${formatRow(startRow + index)}\n`).join('')
    )
}
