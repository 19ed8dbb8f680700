// SQLite orders all text after all numbers, and converts text to 0 in arithmetic, without an error. So the storage
// type of a column of a flat file depends on how the query uses it.

import { listResultColumns, type ResultColumn } from './sql-result-columns.ts'
import {
  EQUALITY_OPERATOR,
  findNameBoundary,
  findNextToken,
  findParenthesis,
  RANGE_OPERATOR,
  type Token,
  tokenizeQuery
} from './sql-tokens.ts'

export type ColumnUsage =
  /** Ordered against a number. */
  | 'number'
  /** Tested for equality with a number. */
  | 'equality'
  /** An operand of arithmetic, which converts text to a number. */
  | 'arithmetic'
  /** Ordered against a date. */
  | 'date'
  /** Ordered against a value of unknown type. */
  | 'order'
  /** An operand of a string function or operator. */
  | 'text'
  /** The argument of `typeof`: the query handles cells of another type itself. */
  | 'typeof'
  /** Possibly part of a `*` whose columns are renamed by position, so its other usages are unknown. */
  | 'renamed'

const ARITHMETIC_OPERATOR = /^[-+*/%]$/
const TEXT_OPERATOR = /^(?:\|\||->>?|like|glob|regexp)$/
const ARITHMETIC_FUNCTION =
  /^(?:sum|total|avg|abs|round|sign|floor|ceil|ceiling|trunc|sqrt|pow|power|mod|ln|log\d*|exp)$/
const TEXT_FUNCTION =
  /^(?:length|substr|substring|instr|[lr]?trim|replace|upper|lower|concat|concat_ws|group_concat)$/
/** Functions that return one of their arguments, and keywords before a parenthesized expression. */
const TRANSPARENT_NAME =
  /^(?:min|max|coalesce|ifnull|nullif|iif|lag|lead|first_value|last_value|nth_value|date|datetime|select|where|having|on|and|or|not|when|between)$/
const DATE_OPERAND = /^(?:'\d{4}-\d\d.*|date|datetime|current_date|current_timestamp)$/

/** Classifies the operator at `startIndex`, whose other operand is in the direction of `step`. */
function classifyOperator(tokens: Token[], startIndex: number, step: 1 | -1): ColumnUsage | undefined {
  const index = step === 1 && tokens[startIndex]?.text === 'not' ? startIndex + 1 : startIndex
  const operator = tokens[index]?.text ?? ''
  if (ARITHMETIC_OPERATOR.test(operator)) return 'arithmetic'
  if (TEXT_OPERATOR.test(operator)) return 'text'
  if (step === -1 && /^(?:then|else)$/.test(operator)) return 'order'
  if (operator === 'by' && tokens[index - 1]?.text === 'order') return 'order'
  if (operator === 'and' && step === -1) {
    const keyword = tokens.slice(0, index).findLast(({ text }) => /^(?:and|between)$/.test(text))
    return keyword?.text === 'between' ? 'order' : undefined
  }
  const { kind, text = '' } = tokens[findNextToken(tokens, index, step, /^(?:[-+(]|not)$/)] ?? {}
  if (EQUALITY_OPERATOR.test(operator)) return kind === 'number' ? 'equality' : undefined
  if (!RANGE_OPERATOR.test(operator)) return undefined
  return kind === 'number' ? 'number' : DATE_OPERAND.test(text) ? 'date' : 'order'
}

/** Returns the index of the last token of the call that ends at `end`, including its FILTER and OVER clauses. */
function skipWindowClauses(tokens: Token[], end: number): number {
  if (!/^(?:filter|over)$/.test(tokens[end + 1]?.text ?? '')) return end
  return skipWindowClauses(
    tokens,
    tokens[end + 2]?.text === '(' ? findParenthesis(tokens, end + 3, 1) : end + 2
  )
}

/** Without LIMIT, the outermost ORDER BY does not change which rows a query returns. */
function removeFinalOrderBy(tokens: Token[]): Token[] {
  const index = tokens.findIndex(
    ({ text }, index) =>
      text === 'order' && tokens[index + 1]?.text === 'by' && findParenthesis(tokens, index, -1) < 0
  )
  return index < 0 || tokens.slice(index).some(({ text }) => text === 'limit')
    ? tokens
    : tokens.slice(0, index)
}

interface ParsedQuery {
  tokens: Token[]
  resultColumns: ResultColumn[]
}

/** Yields the usages of the expression `tokens[start..end]`. If it is a result column, adds its aliases to `names`. */
function* classifyExpression(
  query: ParsedQuery,
  start: number,
  end: number,
  names: Set<string>
): Generator<ColumnUsage> {
  const { tokens, resultColumns } = query
  const usages = [classifyOperator(tokens, start - 1, -1), classifyOperator(tokens, end + 1, 1)]
  yield* usages.filter((usage) => usage !== undefined)
  const [previous = '', next = '', afterNext = ''] = [start - 1, end + 1, end + 2].map(
    (index) => tokens[index]?.text
  )
  const openIndex = findParenthesis(tokens, start - 1, -1)
  const caller = tokens[openIndex - 1]
  const resultColumn = resultColumns.find((column) => column.start === start && column.end === end)
  for (const alias of resultColumn?.aliases ?? []) names.add(alias)
  const isArgument = /^(?:[(,]|distinct)$/.test(previous) && /^(?:[),]|as)$/.test(next)
  if (!caller || !(tokens[openIndex + 1]?.text === 'select' ? resultColumn?.isOnlyColumn : isArgument)) return
  if (caller.text === 'cast') yield /^(?:text|varchar|char|blob)$/.test(afterNext) ? 'text' : 'arithmetic'
  else if (caller.text === 'typeof') yield 'typeof'
  else if (ARITHMETIC_FUNCTION.test(caller.text)) yield 'arithmetic'
  else if (TEXT_FUNCTION.test(caller.text)) yield 'text'
  else if (caller.kind === 'symbol' || TRANSPARENT_NAME.test(caller.text)) {
    if (/^m(?:in|ax)$/.test(caller.text)) yield 'order'
    const isKeyword = /^(?:select|where|having|on|and|or|not|when|between)$/.test(caller.text)
    const callStart = caller.kind === 'symbol' || isKeyword ? openIndex : openIndex - 1
    yield* classifyExpression(
      query,
      callStart,
      skipWindowClauses(tokens, findParenthesis(tokens, end + 1, 1)),
      names
    )
  }
}

export function parseQuery(query: string): ParsedQuery {
  const tokens = removeFinalOrderBy(tokenizeQuery(query))
  return { tokens, resultColumns: listResultColumns(tokens) }
}

/** Returns how `query` uses `column` and its aliases, or undefined if it does not name the column. */
export function findColumnUsages(query: ParsedQuery, column: string): Set<ColumnUsage> | undefined {
  const { tokens, resultColumns } = query
  const names = new Set([column.toLowerCase()])
  const hasRenamedWildcard = resultColumns.some(
    ({ end, aliases }) => tokens[end]?.text === '*' && aliases.length > 0
  )
  let usages = hasRenamedWildcard ? new Set<ColumnUsage>(['renamed']) : undefined
  // The iterator also visits the aliases that are added during the loop.
  for (const name of names) {
    for (const [index, { kind, text }] of tokens.entries()) {
      if (kind !== 'name' || text !== name || /^[(.]$/.test(tokens[index + 1]?.text ?? '')) continue
      const start = findNameBoundary(tokens, index, -1)
      usages = new Set([...(usages ?? []), ...classifyExpression(query, start, index, names)])
    }
  }
  return usages
}
