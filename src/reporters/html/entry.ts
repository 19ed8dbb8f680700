/**
 * The checks as the page script receives them. Texts are sanitized and truncated, and one that many checks have is stored
 * once.
 */
export interface EntryTable {
  texts: string[]
  rows: EntryRow[]
}

/**
 * `categoryIndex` is an index into `CATEGORIES` in entries.ts. The other numbers are indexes into `texts`: the engine,
 * name, subject, dataset, failures, owner and reason, then the label, text, class name and URL of each detail.
 */
export type EntryRow = [categoryIndex: number, ...textIndexes: number[]]
