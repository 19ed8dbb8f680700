import { type JsonObject, parseJson } from '../../util/json.ts'

const TOKEN = /"""[^]*?"""|'''[^]*?'''|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|#.*|[^]/g
const MAX_CALL_LENGTH = 20_000
const CONSTANTS = new Map<string, unknown>([
  ['True', true],
  ['False', false],
  ['None', null]
])

/** Splits `text`, which starts after an opening bracket, at the top-level commas before the closing bracket. */
function splitItems(text: string): string[] {
  const items = ['']
  let depth = 0
  for (const [token] of text.slice(0, MAX_CALL_LENGTH).matchAll(TOKEN)) {
    if ('([{'.includes(token)) depth++
    else if (')]}'.includes(token) && --depth < 0) break
    if (token === ',' && depth === 0) items.push('')
    else if (!token.startsWith('#')) items.push(`${items.pop()}${token}`)
  }
  return items.map((item) => item.trim()).filter(Boolean)
}

/** Returns the value of a simple literal, or else the expression's source text. Nothing is evaluated. */
function parseLiteral(source: string): unknown {
  if (CONSTANTS.has(source)) return CONSTANTS.get(source)
  const [, , content] = /^r?(["'])((?:(?!\1).)*)\1$/.exec(source) ?? []
  const parsed = parseJson(source)
  return content ?? ('value' in parsed ? parsed.value : source)
}

export interface ExpectationCall {
  offset: number
  /** A positional argument has its position as the key. */
  kwargs: JsonObject
  /** The `column` argument, if it is a string literal. */
  column?: string
}

/** Finds the calls of the method `type`, such as expect_column_to_exist, and of the class of that name. */
export function findExpectationCalls(text: string, type: string): ExpectationCall[] {
  const pattern = new RegExp(
    `(?<!(?:def|class) +)\\b${type
      .split('_')
      .map((word) => RegExp.escape(word))
      .join('_?')}\\(`,
    'gi'
  )
  return Array.from(text.matchAll(pattern), ({ index, 0: callee }) => {
    const sources = splitItems(text.slice(index + callee.length)).map((item, position): [string, string] => {
      const [prefix = '', name] = /^(\w+)\s*=(?!=)\s*/.exec(item) ?? []
      const isColumn = position === 0 && /^expect_column_(?!pair)/.test(type)
      return [name ?? (isColumn ? 'column' : `argument ${position + 1}`), item.slice(prefix.length)]
    })
    return {
      offset: index,
      kwargs: Object.fromEntries(sources.map(([name, source]) => [name, parseLiteral(source)])),
      column: /^(["'])([^"']*)\1$/.exec(sources.find(([name]) => name === 'column')?.[1] ?? '')?.[2]
    }
  }).filter(({ offset }) => !text.slice(text.lastIndexOf('\n', offset) + 1, offset).includes('#'))
}
