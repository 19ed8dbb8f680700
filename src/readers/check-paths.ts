import type { Check } from '../model/check.ts'
import type { CheckLocation } from '../model/reader.ts'
import { READERS } from './registry.ts'
import type { FileSystemWorkspace } from './workspace.ts'

export const locateCheck = (check: Check, workspace: FileSystemWorkspace): CheckLocation =>
  READERS.find(({ id }) => id === check.engine)?.locateCheck?.(check, workspace) ?? {
    path: check.location && workspace.toRelativePath(check.location.file)
  }

/** Returns a cached lookup of the repository path of the file that defines a check. */
export function createCheckPathResolver(
  workspace: FileSystemWorkspace
): (check: Check) => string | undefined {
  const pathsByKey = new Map<string, string | undefined>()
  return (check) => {
    // The id's prefix distinguishes equal file names in different packages. Without a location, the reader searches.
    const key = check.location
      ? `${check.source}\0${check.location.file}\0${check.check_id.split('.', 3).join()}`
      : `${check.source}\0${check.check_id}`
    if (!pathsByKey.has(key)) {
      const { path } = locateCheck(check, workspace)
      pathsByKey.set(key, path && workspace.toRepositoryPath(path))
    }
    return pathsByKey.get(key)
  }
}
