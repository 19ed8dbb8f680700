import { ConfigError, type Shard } from '../model/settings.ts'
import { MAX_SHARDS } from '../model/limits.ts'
import { formatNumber, quoteText } from '../util/format.ts'

/** Also true if `shard` is invalid, because that job must not post the comment or send notifications either. */
export const isShardRun = ({ shard }: { shard?: string }): boolean => Boolean(shard?.trim())

/** Returns `undefined` unless `text` is a valid `i/n`. */
export function tryParseShard(text: string | undefined): Shard | undefined {
  const [index = 0, total = 0] =
    /^\s*(\d+)\s*\/\s*(\d+)\s*$/
      .exec(text ?? '')
      ?.slice(1)
      .map(Number) ?? []
  return index >= 1 && index <= total && total <= MAX_SHARDS ? { index, total } : undefined
}

export function parseShard(text: string | undefined): Shard | undefined {
  const shard = tryParseShard(text)
  if (shard || !isShardRun({ shard: text })) return shard
  throw new ConfigError(
    `shard is ${quoteText(text ?? '')}. Expected i/n, such as 1/3: i counts from 1 to n (strategy.job-index counts from 0), and n is at most ${formatNumber(MAX_SHARDS)}.`
  )
}
