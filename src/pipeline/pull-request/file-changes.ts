import { posix } from 'node:path'
import type { FileChanges } from '../../evaluation/pull-request/input.ts'
import type { BaseCommit } from '../../model/base-commit.ts'
import type { Check } from '../../model/check.ts'
import { type Evidence, getEngineRuns } from '../../model/evidence.ts'
import { toLineagePath } from '../../model/lineage.ts'
import { createCheckPathResolver } from '../../readers/check-paths.ts'
import { READERS } from '../../readers/registry.ts'
import type { FileSystemWorkspace } from '../../readers/workspace.ts'
import { memoizeByKey } from '../../util/memoize.ts'
import type { CandidateFile } from './definition-files.ts'

type ChangedFiles = NonNullable<BaseCommit['changedFiles']>

/** Resolving a location reads the file system, so it is skipped if no changed path ends with the reported one. */
function createChangedPathFinder(
  statuses: ChangedFiles,
  workspace: FileSystemWorkspace
): FileChanges['findChangedPath'] {
  const resolveCheckPath = createCheckPathResolver(workspace)
  const suffixes = new Set(
    [...statuses.keys()].flatMap((path) =>
      path.split('/').map((_, index, segments) => segments.slice(index).join('/'))
    )
  )
  const mayBeChanged = memoizeByKey(
    (file) => suffixes.has(file) || suffixes.has(workspace.toRepositoryPath(file)) || file.startsWith('.')
  )
  return (check: Check) => {
    const path = !check.location || mayBeChanged(check.location.file) ? resolveCheckPath(check) : undefined
    return path !== undefined && statuses.has(path) ? path : undefined
  }
}

/** Returns the changed files that may define datasets or checks for an engine that ran. */
function listCandidateFiles(
  { parsedFiles }: Evidence,
  statuses: ChangedFiles,
  readRepositoryFile: (path: string) => string | undefined
): CandidateFile[] {
  const runs = [...parsedFiles.values()].flatMap(getEngineRuns)
  const lineages = runs.flatMap(({ lineage }) => lineage ?? [])
  const datasetPaths = new Set(
    lineages.flatMap((lineage) =>
      lineage.nodes.flatMap(({ file }) => (file ? toLineagePath(lineage, file) : []))
    )
  )
  const checkDirectories = new Set(
    lineages.flatMap((lineage) =>
      lineage.check_files
        .filter((file) => !/\.ya?ml$/.test(file))
        .map((file) => posix.dirname(toLineagePath(lineage, file)))
    )
  )
  const isInProject = (engineId: string, path: string): boolean =>
    runs.some(
      ({ engine, lineage }) =>
        engine === engineId && (!lineage || path.startsWith(toLineagePath(lineage, '')))
    )
  return [...statuses].flatMap(([path, status]) => {
    if (status === 'untracked' || datasetPaths.has(path)) return []
    const readers = READERS.filter(
      ({ id, definitionFilePattern }) => definitionFilePattern?.test(path) && isInProject(id, path)
    )
    if (readers.length === 0) return []
    const text = readRepositoryFile(path) ?? (status === 'modified' ? undefined : '')
    const isInCheckDirectory = checkDirectories.has(posix.dirname(path))
    return text === undefined ? [] : { path, text, isInCheckDirectory, readers }
  })
}

/** Returns undefined if the list of changed files is truncated. `root` is the repository's directory. */
export async function loadFileChanges(
  base: BaseCommit,
  { results, policyPaths }: { results: Evidence; policyPaths: string[] },
  workspace: FileSystemWorkspace,
  root: string
): Promise<FileChanges | undefined> {
  const statuses = base.changedFiles
  if (!statuses) return undefined
  const toRepositoryPath = (path: string): string =>
    workspace.toRepositoryPath(workspace.toRelativePath(path))
  const files = listCandidateFiles(results, statuses, (path) => workspace.readText(posix.join(root, path)))
  const definitionChanges =
    files.length > 0
      ? await (await import('./definition-files.ts')).compareDefinitionFiles(files, base)
      : { entryChanges: new Map(), redefinedChecks: [], removedChecks: [], uncomparedPaths: [] }
  return {
    baseSha: base.sha,
    statuses,
    policyPaths,
    resultPaths: [...results.parsedFiles.keys()].map(toRepositoryPath),
    findChangedPath: createChangedPathFinder(statuses, workspace),
    pipelineEngines: new Set(READERS.filter((reader) => reader.hasChecksInPipelineCode).map(({ id }) => id)),
    toRepositoryPath,
    ...definitionChanges
  }
}
