import { posix } from 'node:path'
import type { Check } from '../../model/check.ts'
import type { CheckLocation, Workspace } from '../../model/reader.ts'
import { listAncestorDirectories } from '../shared/paths.ts'
import { parseCheckId } from './check-id.ts'
import { findCheckNode } from './properties-file.ts'
import { buildRerunCommand } from './rerun-command.ts'
import type { Lineage } from '../../model/lineage.ts'

const PROJECT_FILE = 'dbt_project.yml'

/** Returns the directory of the project that wrote `source`, and the path of the package's `file` if that project has it. */
function resolveProject(
  { packageName, file, source }: { packageName?: string; file?: string; source?: string },
  workspace: Workspace
): { projectDirectory: string; path?: string } {
  const readProjectName = (directory: string): string | undefined =>
    /^name: *["']?(\w+)/m.exec(workspace.readText(posix.join(directory, PROJECT_FILE)) ?? '')?.[1]
  const isPackageRoot = (directory: string): boolean =>
    packageName !== undefined && readProjectName(directory) === packageName
  const ancestors = listAncestorDirectories(source)
  // Results that were downloaded, or written to another --target-path, are outside their project.
  const packageRoot =
    ancestors.find(isPackageRoot) ?? workspace.findDirectoriesWith(PROJECT_FILE).find(isPackageRoot)
  // If the check is from an installed package, its files are not in the repository.
  const installingProject = packageRoot === undefined ? ancestors.find(readProjectName) : undefined
  if (installingProject !== undefined) return { projectDirectory: installingProject }

  const projectDirectory =
    packageRoot ??
    ancestors.find((directory) => file && workspace.hasFile(posix.join(directory, file))) ??
    /^(.+)\/target\//.exec(source ?? '')?.[1] ??
    '.'
  if (file === undefined) return { projectDirectory }
  const projectPath = posix.join(projectDirectory, file)
  // In an imported report, `file` already includes the project directory.
  const isResolved = file.startsWith(`${projectDirectory}/`) && !workspace.hasFile(projectPath)
  return { projectDirectory, path: isResolved ? file : projectPath }
}

export function locateCheck(check: Check, workspace: Workspace): CheckLocation {
  const findLine = (path: string): Promise<number | undefined> =>
    workspace.findDefinitionLine(path, (document) => findCheckNode(document, check))
  // A custom record may have the engine "dbt" and an id in another format.
  if (!check.check_id.startsWith('dbt.'))
    return { path: check.location && workspace.toRelativePath(check.location.file), findLine }
  const { projectDirectory, path } = resolveProject(
    { packageName: parseCheckId(check).packageName, file: check.location?.file, source: check.source },
    workspace
  )
  return { path, findLine, rerun: buildRerunCommand(check, projectDirectory, workspace) }
}

export const locateProject = (
  { project, check_files }: Lineage,
  source: string,
  workspace: Workspace
): string =>
  resolveProject({ packageName: project, file: check_files[0], source }, workspace).projectDirectory
