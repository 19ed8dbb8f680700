import { truncateText } from './format.ts'
import { memoizeValue } from './memoize.ts'

/**
 * Error text may contain cell values and passwords, so it is classified and replaced with a fixed message.
 * A pattern may capture only a column, table, macro, function or type name.
 */
interface ErrorClass {
  patterns: RegExp[]
  /** `errorText` may contain cell values. */
  formatMessage: (name: string | undefined, errorText: string) => string
  /** The patterns capture only fixed keywords, which cannot be cell values. */
  capturesKeywordsOnly?: true
}

/** An engine's additions to the database or runtime error that it reports. */
export interface ErrorFormat {
  /** The check name, path or query that precedes the error. It is removed before classification. */
  headingPattern?: RegExp
  errorClasses?: ErrorClass[]
  /** Returns text to append to the message. It must contain no cell value. */
  formatDetails?: (errorText: string) => string | undefined
}

const getNameSource = (): string =>
  /["'`[]{0,2}([\p{L}_][\p{L}\p{N}_$-]{0,127}(?:["'`\]]?[.:]["'`[]?[\p{L}_][\p{L}\p{N}_$-]{0,127}){0,3})["'`\]]{0,2}/u
    .source
const TYPE =
  /\b((?:u?(?:tiny|small|big|huge)?int(?:eger)?|float|double|real|decimal|numeric|number|bool(?:ean)?|date(?:time)?|time(?:stamp)?(?:tz)?|uuid|jsonb?|varchar|text)\d{0,3})\b/
    .source

const compilePatterns = (...sources: string[]): RegExp[] =>
  sources.map(
    (source) =>
      new RegExp(
        source.replace('NAME', getNameSource).replace('TYPE', () => TYPE),
        'iu'
      )
  )

/** PostgreSQL and DuckDB, Snowflake, BigQuery, Spark, Trino and MySQL count the lines of the executed statement. */
const SQL_LINE =
  /^ *LINE (\d{1,6}):|syntax error line (\d{1,6}) at | at \[(\d{1,6}):\d+\]|\(line (\d{1,6}), pos |\bline (\d{1,6}):\d+: |' at line (\d{1,6})\b/m
/** Jinja and YAML parsers count the lines of the source file. */
const SOURCE_LINE = /^ *line (\d{1,6})$|(?:near|", ) ?line (\d{1,6})\b/m

function formatErrorLine(errorText: string): string {
  const [sqlLine, sourceLine] = [SQL_LINE, SOURCE_LINE].map((pattern) =>
    pattern.exec(errorText)?.slice(1).find(Boolean)
  )
  if (sqlLine) return ` at line ${sqlLine} of the executed SQL`
  return sourceLine ? ` at line ${sourceLine}` : ''
}

/** Compiled on first use, to keep start-up fast. */
const getErrorClasses = memoizeValue((): ErrorClass[] => [
  {
    patterns: compilePatterns(
      '(?:(?:referenced|the) )?column NAME (?:of relation \\S+ |in BatchData )?(?:does not exist|not found|cannot be resolved)',
      'name NAME not found inside',
      '\\[UNRESOLVED_COLUMN[.\\w]{0,40}\\] A column[a-z, ]{1,60} with name NAME',
      '(?:no such column:|unknown column|invalid identifier|invalid column name|unrecognized name:) NAME',
      '(?:values list|table) \\S+ (?:does not have a|has no) column (?:named|with name) NAME',
      'UNRESOLVED_COLUMN|column "[^"]{1,128}" (?:in BatchData )?(?:does not exist|not found)'
    ),
    formatMessage: (name) => (name ? `Column ${name} does not exist` : 'A column does not exist')
  },
  {
    patterns: compilePatterns(
      '(?:the )?(?:relation|table with name|table or view|table|object) NAME (?:does not exist|doesn.t exist|was not found|cannot be found)',
      '(?:no such table:|invalid object name|not found: table) NAME',
      'not found: table|TABLE_OR_VIEW_NOT_FOUND|relation "[^"]{1,128}" does not exist'
    ),
    formatMessage: (name) => (name ? `Table ${name} does not exist` : 'A table does not exist')
  },
  {
    patterns: compilePatterns(
      'invalid input syntax for (?:type )?TYPE',
      'conversion error: could not convert string .{0,500}. to TYPE',
      'conversion (?:error|failed)|could not convert|cannot (?:be )?cast|invalid input (?:syntax|value)|malformed',
      "(?:numeric|boolean) value |(?:date|timestamp|time) '|bad (?:int64|double|bool) value|CAST_INVALID_INPUT",
      'invalid (?:(?:big)?numeric value|date|datetime|timestamp|digit)\\b|could not cast|failed to (?:parse input|cast)|value too long',
      'invalid value "|numeric field overflow|could not parse string|unknown datetime string format',
      "string\\s'[^]{0,500}' is too long",
      'cannot compare|of the same type|with \\w+ dtype|unsupported operand|can only concatenate',
      'invalid literal for|unable to parse string|not supported between instances|no matching signature|operator does not exist|out of range'
    ),
    formatMessage: (type) => `A value could not be converted to ${type ? `type ${type}` : 'the type needed'}`,
    capturesKeywordsOnly: true
  },
  {
    patterns: compilePatterns(
      'syntax error|parser error|invalid check|mismatched input|(?<!\\.)yaml',
      "encountered unknown tag|unexpected end of template|expected token '|unexpected '[^']{1,2}'"
    ),
    formatMessage: (_, errorText) =>
      `The SQL or the configuration has a syntax error${formatErrorLine(errorText)}`
  },
  {
    patterns: compilePatterns(
      "'NAME' is undefined",
      '(?:failed to render sql\\s)?(?:unknown function: )?jinja macro or function NAME is unknown'
    ),
    formatMessage: (name) =>
      name ? `The macro, package or variable ${name} is not defined` : 'A macro is not defined'
  },
  {
    patterns: compilePatterns(
      '(?:scalar |table |aggregate )?function (?:with name )?NAME(?:\\([^()]{0,200}\\))? does not exist',
      '(?:unknown function|function not found:|no such function:) NAME'
    ),
    formatMessage: (name) => (name ? `Function ${name} does not exist` : 'A function does not exist')
  },
  {
    patterns: compilePatterns('no active warehouse'),
    formatMessage: () => 'The session has no active warehouse: none is set, or the role may not use it'
  },
  {
    patterns: compilePatterns('cannot be resumed because resource monitor'),
    formatMessage: () => 'The warehouse is suspended by its resource monitor'
  },
  {
    patterns: compilePatterns('session does not have a current (database|schema)'),
    formatMessage: (type) => `The session has no current ${type}: none is set, or the role may not use it`,
    capturesKeywordsOnly: true
  },
  {
    patterns: compilePatterns('permission denied|access denied|insufficient privileges?|not authorized'),
    formatMessage: () => 'The database refused permission'
  },
  {
    patterns: compilePatterns(
      'could not connect|connection (?:refused|failed|reset|to server)|failed to connect|authentication failed|incorrect username or password|could not translate host|unable to open database'
    ),
    formatMessage: () => 'The connection to the database failed'
  },
  {
    patterns: compilePatterns('\\btimed? ?out\\b'),
    formatMessage: () => 'The query timed out'
  }
])

/** The text after this marker quotes rows or the query. */
const QUOTED_DATA_MARKER = /\b(?:DETAIL|CONTEXT|LINE \d+|Row Values|Original Line):|\[(?:SQL|parameters):/

/** A database reports a missing name at the start of a message. At any other position, the match may be in a cell value. */
function isStatementStart(precedingText: string): boolean {
  const quotes = precedingText.match(/"|(?<!\w)'|'(?!\w)/g) ?? []
  const isQuoted = ['"', "'"].some(
    (quoteCharacter) => quotes.filter((quote) => quote === quoteCharacter).length % 2 === 1
  )
  return (
    !isQuoted &&
    /(?:^|\n|(?:error|exception|failed|message|\d|\)):|[)\]]|\b40[04])$/i.test(
      precedingText.replace(/ {1,80}$/, '')
    )
  )
}

/** Uses the match with the lowest index, because the cause precedes any quoted data. */
function classifyError(errorText: string, { headingPattern, errorClasses = [] }: ErrorFormat): string {
  const body = headingPattern ? errorText.replace(headingPattern, '\n') : errorText
  const [text = ''] = body.split(QUOTED_DATA_MARKER, 1)
  let firstMatch = { index: Infinity, message: 'The engine reported an error' }
  for (const { patterns, formatMessage, capturesKeywordsOnly } of [...errorClasses, ...getErrorClasses()]) {
    for (const pattern of patterns) {
      const match = pattern.exec(text)
      if (!match || match.index >= firstMatch.index) continue
      const isSafe = capturesKeywordsOnly ?? isStatementStart(text.slice(0, match.index))
      const name = isSafe ? match[1]?.replace(/["'`[\]]/g, '') : undefined
      firstMatch = { index: match.index, message: formatMessage(name, body) }
    }
  }
  return firstMatch.message
}

/** Returns the error's class, followed by `errorText` if `showValues` is true, or else by a reference to `logName`. */
export function formatEngineError(
  errorText: string,
  logName: string,
  showValues: boolean,
  format: ErrorFormat = {}
): string {
  const text = truncateText(errorText.trim(), 4000)
  const details = format.formatDetails?.(text)
  const cause = classifyError(text, format) + (details ? `: ${details}` : '')
  return showValues && text ? `${cause}: ${text}` : `${cause}. See ${logName} for the full error.`
}
