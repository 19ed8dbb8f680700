/** Yields the lines of `text`. An array of the lines of a large log would take several times its memory. */
export function* iterateLines(text: string, lineEnd = /\r\n?|\n/g): Generator<string> {
  let start = 0
  for (const { 0: terminator, index } of text.matchAll(lineEnd)) {
    yield text.slice(start, index)
    start = index + terminator.length
  }
  yield text.slice(start)
}

/** Returns the last line that is not blank. */
export function getLastLine(text: string): string {
  const trimmed = text.trimEnd()
  return trimmed.slice(Math.max(trimmed.lastIndexOf('\n'), trimmed.lastIndexOf('\r')) + 1)
}

/** Returns the one-based line and column of the character at `offset`, as in "line 2, column 5". */
export function formatTextPosition(text: string, offset: number): string {
  let [line, column] = [0, 0]
  for (const { length } of iterateLines(text.slice(0, offset))) [line, column] = [line + 1, length + 1]
  return `line ${line}, column ${column}`
}
