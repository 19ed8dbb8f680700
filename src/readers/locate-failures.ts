import { getFailingChecks, type Report } from '../model/report.ts'
import { locateCheck } from './check-paths.ts'
import { FileSystemWorkspace } from './workspace.ts'

/** Finding a line may require parsing a file. Later failures link to the file without a line. */
const MAX_LINE_LOOKUPS = 3000

/**
 * Sets `location` (a repository path and a line), `arguments` and `rerun` on each failing check. Engines report paths
 * relative to their project directory, usually without a line.
 */
export async function locateFailures(report: Report, cwd: string): Promise<void> {
  const workspace = new FileSystemWorkspace(cwd)
  for (const [index, check] of getFailingChecks(report).entries()) {
    const location = locateCheck(check, workspace)
    const { path } = location
    let line = check.location?.line
    if (path && index < MAX_LINE_LOOKUPS && 'findLine' in location && workspace.hasFile(path)) {
      line ??= await location.findLine?.(path)
      check.arguments ??= await location.findArguments?.(path)
    }
    check.location = path ? { file: workspace.toRepositoryPath(path), line } : undefined
    check.rerun = location.rerun
  }
}
