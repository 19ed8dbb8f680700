import { computeShortHash } from '../util/hash.ts'
import { getDatasetKey } from './dataset.ts'

const MASKED_NAME = /^column \d+ \(([0-9a-f]{4})\)$/

/** 16 bits detect a renamed column, and are too few to recover the text. They are stored, so do not change them. */
const computeNameDigest = (name: string): string => computeShortHash(getDatasetKey(name)).slice(-4)

/** Returns the stored name of the column at `index`, whose header cell `name` may be data. */
export const maskColumnName = (name: string, index: number): string =>
  `column ${index + 1} (${computeNameDigest(name)})`

export const isMaskedName = (name: string): boolean => MASKED_NAME.test(name)

/** Whether the names, of which at least one is masked, come from the same header cell. */
export function isSameMaskedColumn(name: string, otherName: string): boolean {
  const getDigest = (text: string): string => MASKED_NAME.exec(text)?.[1] ?? computeNameDigest(text)
  return (isMaskedName(name) || isMaskedName(otherName)) && getDigest(name) === getDigest(otherName)
}
