export const getErrorCode = (error: unknown): string | undefined => (error as NodeJS.ErrnoException).code

/** Never empty for an `Error`. A connection that fails on both IPv4 and IPv6 has a code and no message. */
export function getErrorMessage(error: unknown): string {
  if (!(error instanceof Error)) return String(error)
  return error.message || (error.cause ? getErrorMessage(error.cause) : (getErrorCode(error) ?? error.name))
}
