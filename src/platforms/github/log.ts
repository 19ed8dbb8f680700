import { warning } from '@actions/core'
import { getErrorMessage } from '../../util/errors.ts'
import { escapeLogCommands, sanitizeLine } from '../../util/sanitize.ts'

export const logWarning = (message: string): void => warning(escapeLogCommands(sanitizeLine(message)))

/** Logs an error of `operation` as a warning, so that it cannot change the verdict. `action` completes "Could not". */
export async function warnOnError(action: string, operation: () => unknown): Promise<void> {
  try {
    await operation()
  } catch (error) {
    logWarning(`Could not ${action}: ${getErrorMessage(error)}`)
  }
}
