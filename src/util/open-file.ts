import { closeSync, openSync } from 'node:fs'

/** Calls `operation` with a descriptor for `path`, and then closes it. */
export function withOpenFile<Result>(path: string, operation: (file: number) => Result, flags = 'r'): Result {
  const file = openSync(path, flags)
  try {
    return operation(file)
  } finally {
    closeSync(file)
  }
}
