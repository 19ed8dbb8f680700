import { memoizeValue } from '../../util/memoize.ts'

const splitWords = (key: string): string[] => key.split(/[^\p{L}\p{N}]+/u).filter(Boolean)

/** Returns each sequence of consecutive `words`, joined and in the singular. */
function listWordSequences(words: string[]): string[] {
  return words.flatMap((_, start) =>
    words.slice(start).map((__, offset) => joinWords(words.slice(start, start + offset + 1)))
  )
}

const joinWords = (words: string[]): string => words.join('').replace(/s$/, '')

/** Bounds the number of sequences for one name. */
const MAX_WORD_COUNT = 8

/**
 * Returns a function that lists the other `keys` that contain a key as whole words, or that it contains: `orders`
 * finds `main.fct_orders`, `orders_asset` and `order`. The index is built on first use.
 */
export function createSimilarNameFinder(keys: string[]): (key: string) => string[] {
  const getWords = (key: string): string[] => splitWords(key).slice(-MAX_WORD_COUNT)
  const getIndex = memoizeValue(() => {
    const uniqueKeys = [...new Set(keys)]
    const pairs = uniqueKeys.flatMap((key) =>
      listWordSequences(getWords(key)).map((sequence) => ({ sequence, key }))
    )
    return {
      bySequence: Map.groupBy(pairs, ({ sequence }) => sequence),
      byName: Map.groupBy(uniqueKeys, (key) => joinWords(getWords(key)))
    }
  })
  return (key) => {
    const { bySequence, byName } = getIndex()
    const words = getWords(key)
    const longerKeys = bySequence.get(joinWords(words))?.map((pair) => pair.key) ?? []
    const shorterKeys = listWordSequences(words).flatMap((sequence) => byName.get(sequence) ?? [])
    return [...new Set([...longerKeys, ...shorterKeys])].filter((candidate) => candidate !== key).sort()
  }
}
