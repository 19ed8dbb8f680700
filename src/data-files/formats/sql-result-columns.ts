import { findNextToken, findParenthesis, type Token } from './sql-tokens.ts'

/** An expression in the list of a SELECT. */
export interface ResultColumn {
  /** The token indexes of the expression, without its alias. Both are inclusive. */
  start: number
  end: number
  /** Its own alias, and the name that a CTE column list or the first SELECT of a compound gives its position. */
  aliases: string[]
  isOnlyColumn: boolean
}

const LIST_TERMINATOR = /^(?:from|where|group|order|limit|union|intersect|except|[);])$/
/** Keywords that require an operand or a name after them, so that name is no alias. */
const PREFIX_KEYWORD = /^(?:and|or|not|is|in|like|glob|between|escape|collate|over)$/

/** Returns the inclusive token ranges of the comma-separated list that starts at `startIndex`. */
function listItemRanges(tokens: Token[], startIndex: number): [start: number, end: number][] {
  const ranges: [number, number][] = []
  for (let start = startIndex, index = start; ; index++) {
    const text = tokens[index]?.text ?? ';'
    if (text === '(') index = findParenthesis(tokens, index + 1, 1)
    else if (text === ',' || LIST_TERMINATOR.test(text)) {
      ranges.push([start, index - 1])
      if (text !== ',') return ranges
      start = index + 1
    }
  }
}

function parseResultColumn(tokens: Token[], start: number, end: number): Omit<ResultColumn, 'isOnlyColumn'> {
  const [previous, last] = [tokens[end - 1], tokens[end]]
  const aliases = [last?.text ?? '']
  if (end > start && previous?.text === 'as') return { start, end: end - 2, aliases }
  const followsOperand =
    previous?.kind === 'symbol' ? previous.text === ')' : !PREFIX_KEYWORD.test(previous?.text ?? '')
  return end > start && last?.kind === 'name' && followsOperand && !/^(?:end|null)$/.test(last.text)
    ? { start, end: end - 1, aliases }
    : { start, end, aliases: [] }
}

/** Returns the names in `name(a, b) AS (`, if the parenthesis at `openIndex` is the last token of that. */
function findCteColumnNames(tokens: Token[], openIndex: number): string[] | undefined {
  const index = findNextToken(tokens, openIndex, -1, /^(?:not|materialized)$/)
  if (tokens[index]?.text !== 'as' || tokens[index - 1]?.text !== ')') return undefined
  return listItemRanges(tokens, findParenthesis(tokens, index - 2, -1) + 1).map(
    ([start]) => tokens[start]?.text ?? ''
  )
}

/** Returns the result columns of every SELECT in `tokens`. */
export function listResultColumns(tokens: Token[]): ResultColumn[] {
  // By the index of its opening parenthesis, the column names of each subquery.
  const subqueryNames = new Map<number, string[]>()
  return tokens.flatMap(({ text }, index) => {
    if (text !== 'select') return []
    const listStart = /^(?:distinct|all)$/.test(tokens[index + 1]?.text ?? '') ? index + 2 : index + 1
    const columns = listItemRanges(tokens, listStart).map(([start, end]) =>
      parseResultColumn(tokens, start, end)
    )
    const openIndex = findParenthesis(tokens, index, -1)
    const inheritedNames = subqueryNames.get(openIndex) ?? findCteColumnNames(tokens, openIndex)
    const ownNames = columns.map(
      ({ end, aliases }) => aliases[0] ?? (tokens[end]?.kind === 'name' ? tokens[end].text : '')
    )
    // No expression can refer to the columns of the outermost query.
    if (openIndex >= 0) subqueryNames.set(openIndex, inheritedNames ?? ownNames)
    return columns.map((column, position) => ({
      ...column,
      aliases: column.aliases.concat(inheritedNames?.[position] || []),
      isOnlyColumn: columns.length === 1
    }))
  })
}
