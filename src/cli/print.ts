import type { OutputStream } from '../model/platform.ts'
import { escapeLogCommands, sanitizeLine } from '../util/sanitize.ts'

const escapeLine = (line: string): string =>
  escapeLogCommands(`${/^ */.exec(line)?.[0]}${sanitizeLine(line)}`)

/** Writes `lines` with their indentation. They may contain text from result files, so each is escaped. */
export function printLines(stream: OutputStream, lines: string[]): void {
  stream.write(`${lines.map(escapeLine).join('\n')}\n`)
}
