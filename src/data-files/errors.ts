/** An error whose message states the cause and the fix, contains no cell value, and is reported verbatim. */
export class DataFileError extends Error {}

/** Describes a system or SQLite error by its code only, because `error.message` can contain cell values. */
export function describeErrorCode(error: unknown): string {
  const { errstr, code, name } = error as { errstr?: string; code?: string; name: string }
  return code === 'ENOSPC' ? 'the disk is full' : (errstr ?? code ?? name)
}
