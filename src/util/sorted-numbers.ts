/** Returns the distinct numbers of `lists` in ascending order, in a fraction of the memory of a set. */
export function mergeDistinctNumbers(lists: number[][]): Float64Array {
  const numbers = new Float64Array(lists.reduce((sum, { length }) => sum + length, 0))
  let offset = 0
  for (const list of lists) {
    numbers.set(list, offset)
    offset += list.length
  }
  let count = 0
  for (const value of numbers.sort()) if (value !== numbers[count - 1]) numbers[count++] = value
  return numbers.subarray(0, count)
}

/** Returns the index of `value` in the ascending `numbers`, or -1. */
export function findSortedIndex(numbers: Float64Array, value: number): number {
  let low = 0
  for (let high = numbers.length; low < high;) {
    const middle = (low + high) >>> 1
    if ((numbers[middle] as number) < value) low = middle + 1
    else high = middle
  }
  return numbers[low] === value ? low : -1
}
