import type { CommandOutput } from '../../model/reader.ts'
import { extractExceptionText, TRACEBACK } from './parsing.ts'

/** The exceptions with which a script reports failed checks. */
const CHECK_FAILURE = /^(?:AssertionError|pandera\.errors\.SchemaErrors)\b/
/** Node.js prints its version after an uncaught exception. */
const NODE_VERSION_LINE = /^Node\.js v\d+\.\d+\.\d+\r?$/m

/** Returns a reason if a user's script printed an exception. Its exit code is then 1, as for a failed check. */
export function detectScriptException({ outputTail }: CommandOutput): string | undefined {
  const hasException = outputTail.includes(TRACEBACK)
    ? !CHECK_FAILURE.test(extractExceptionText(outputTail))
    : NODE_VERSION_LINE.test(outputTail)
  return hasException
    ? 'the script printed an exception. If it raises one to report failed checks, exit with code 1 instead'
    : undefined
}
