/** `concat` takes each array as an argument, and the stack limits their number. */
const MAX_ARGUMENTS = 10_000

/** Equals `arrays.flat()`, which takes over ten times as long for each element. */
export const concatArrays = <Item>(arrays: Item[][]): Item[] =>
  arrays.length > MAX_ARGUMENTS ? arrays.flat() : ([] as Item[]).concat(...arrays)
