export interface Token {
  kind: 'string' | 'number' | 'name' | 'symbol'
  /** In lower case. A name has no quotes. */
  text: string
}

const TOKEN =
  /--.*|\/\*[^]*?\*\/|(?<string>'(?:[^']|'')*')|(?<number>\.?\d[\w.]*)|(?<name>"(?:[^"]|"")+"|`[^`]+`|\[[^\]]+\]|[\p{L}_][\p{L}\p{N}_]*)|(?<symbol>->>?|<>|[<>!=]=|\|\||\S)/gu

export const RANGE_OPERATOR = /^(?:[<>]=?|between)$/
export const EQUALITY_OPERATOR = /^(?:[!=]?=|<>|in|is)$/

export function tokenizeQuery(query: string): Token[] {
  return [...query.toLowerCase().matchAll(TOKEN)].flatMap(({ 0: text, groups = {} }) => {
    const kind = (['string', 'number', 'name', 'symbol'] as const).find((group) => groups[group])
    const isQuotedName = kind === 'name' && /^["`[]/.test(text)
    return kind ? { kind, text: isQuotedName ? text.slice(1, -1).replaceAll('""', '"') : text } : []
  })
}

/** Returns every identifier and keyword of `query`, in lower case. */
export const listQueryNames = (query: string): string[] =>
  tokenizeQuery(query).flatMap(({ kind, text }) => (kind === 'name' ? text : []))

/** Returns the index of the nearest token in the direction of `step` from `index` that does not match `skipped`. */
export function findNextToken(tokens: Token[], index: number, step: 1 | -1, skipped: RegExp): number {
  do index += step
  while (skipped.test(tokens[index]?.text ?? ''))
  return index
}

/** Returns the index of the first (`step` -1) or last (`step` 1) part of the qualified name at `index`. */
export const findNameBoundary = (tokens: Token[], index: number, step: 1 | -1): number =>
  tokens[index + step]?.text === '.' ? findNameBoundary(tokens, index + 2 * step, step) : index

/** Returns the index of the first unmatched parenthesis from `startIndex` in the direction of `step`. */
export function findParenthesis(tokens: Token[], startIndex: number, step: 1 | -1): number {
  let index = startIndex
  for (let depth = 0; tokens[index]; index += step) {
    const { text } = tokens[index] as Token
    if (text === '(' || text === ')') depth += text === '(' ? step : -step
    if (depth < 0) break
  }
  return index
}
