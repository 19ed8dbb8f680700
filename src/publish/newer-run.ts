import { resolve } from 'node:path'
import { getManifestPath, readManifest } from '../data-files/manifest.ts'
import type { ValidatedFile } from '../data-files/validate.ts'
import type { PublishContext } from './context.ts'

/** Returns the reason not to publish if a run that started after `run`, or one on a later commit, has published one of `files`. */
export function checkForNewerRun(
  files: ValidatedFile[],
  { cwd, run, commit, isAncestorCommit }: PublishContext
): string | undefined {
  for (const path of files.flatMap(({ file }) => file.policy.publish ?? [])) {
    const { run: publishedRun, commit: publishedCommit } =
      readManifest(getManifestPath(resolve(cwd, path))) ?? {}
    if (run && publishedRun?.scope === run.scope && publishedRun.id > run.id)
      return `the newer run ${publishedRun.id} has published ${path}. Start a new run to replace it`
    if (commit && publishedCommit && isAncestorCommit?.(commit, publishedCommit))
      return `a run on the later commit ${publishedCommit.slice(0, 7)} has published ${path}. Start a run on the latest commit to replace it`
  }
  return undefined
}
