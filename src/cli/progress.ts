import { truncateText } from '../util/format.ts'
import { sanitizeLine } from '../util/sanitize.ts'
import type { CliEnvironment } from './environment.ts'

const CLEAR_LINE = '\r\x1b[K'

/** Returns a function that overwrites one status line on `stderr`. It writes nothing unless `stderr` is a terminal. */
export function createProgressWriter({ stderr, env }: CliEnvironment): (text?: string) => void {
  let previousText = ''
  return (text = '') => {
    if (text === previousText || !stderr.isTTY || env.TERM === 'dumb') return
    previousText = text
    stderr.write(CLEAR_LINE + truncateText(sanitizeLine(text), (stderr.columns || 80) - 1))
  }
}
