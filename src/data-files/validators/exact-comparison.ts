import { MAX_EXACT_DIGITS } from '../cells.ts'

// These functions order two texts that parse to the same double. They return a negative number if `left` is less.

const getSignificantDigits = (text: string): string => text.replace(/e.*|\D/gi, '').replace(/^0+/, '')

/** Compares digit sequences as the fractions 0.left and 0.right. */
function compareFractions(left: string, right: string): number {
  const [paddedLeft, paddedRight] = [left.padEnd(right.length, '0'), right.padEnd(left.length, '0')]
  return paddedLeft === paddedRight ? 0 : paddedLeft < paddedRight ? -1 : 1
}

/** The texts may have either decimal mark, and thousands separators. */
export function compareRoundedNumbers(left: string, right: string): number {
  if (left.length <= MAX_EXACT_DIGITS && right.length <= MAX_EXACT_DIGITS) return 0
  const [leftDigits, rightDigits] = [getSignificantDigits(left), getSignificantDigits(right)]
  // The magnitudes can differ only across a power of ten, as 9.99… and 10 do.
  const crossesPowerOfTen = Math.abs(Number(leftDigits[0]) - Number(rightDigits[0])) === 8
  const isReversed = crossesPowerOfTen !== /^\s*-/.test(left)
  return compareFractions(leftDigits, rightDigits) * (isReversed ? -1 : 1)
}

const getSubmillisecondDigits = (text: string): string => /:\d\d[.,]\d{3}(\d+)/.exec(text)?.[1] ?? ''

/** Times are parsed to whole milliseconds. */
export const compareRoundedTimes = (left: string, right: string): number =>
  compareFractions(getSubmillisecondDigits(left), getSubmillisecondDigits(right))
