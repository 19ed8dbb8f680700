import { posix } from 'node:path'
import type { Check } from '../../model/check.ts'
import type { CheckLocation, Workspace } from '../../model/reader.ts'
import { splitCaseTitle } from '../../util/test-titles.ts'
import {
  formatCommand,
  getLineNumber,
  memoizeByWorkspace,
  selectOnly,
  toPathArgument
} from '../shared/definitions.ts'
import { listAncestorDirectories } from '../shared/paths.ts'

/** Every non-ASCII character is accepted, because compiling the Unicode classes takes several milliseconds. */
const isIdentifier = (name: string): boolean => /^(?!\d)[\w\u00a1-\uffff]+$/.test(name)

const groupPythonFilesByName = memoizeByWorkspace((workspace) =>
  Map.groupBy(workspace.listFiles(/\.py$/), (path) => posix.basename(path))
)

/** Resolves a path that is relative to pytest's root directory, which the results do not record. */
function findModule(file: string, resultPath: string | undefined, workspace: Workspace): string | undefined {
  const paths = (groupPythonFilesByName(workspace).get(posix.basename(file)) ?? []).filter((path) =>
    `/${path}`.endsWith(`/${file}`)
  )
  if (paths.length === 0) return undefined
  return (
    listAncestorDirectories(resultPath)
      .map((directory) => posix.join(directory, file))
      .find((path) => paths.includes(path)) ?? selectOnly(paths)
  )
}

/** Returns the line of the last of `names`, each of which is defined after the previous one. */
function findDefinitionLine(text: string, names: string[]): number | undefined {
  let offset = 0
  for (const name of names) {
    const pattern = new RegExp(`^[ \\t]*(?:class|(?:async )?def) +${name} *[(:[]`, 'gm')
    pattern.lastIndex = offset
    const match = pattern.exec(text)
    if (!match) return undefined
    offset = match.index
  }
  return getLineNumber(text, offset)
}

/** pytest's `classname` is the path of the module and the enclosing classes, joined by dots. */
export function locateCheck(check: Check, workspace: Workspace): CheckLocation {
  const id = check.repeat_of ?? check.check_id
  const { testName } = splitCaseTitle(check.name)
  const nameIndex = `${id}.`.lastIndexOf(`.${testName}.`)
  const parts =
    nameIndex === -1 || groupPythonFilesByName(workspace).size === 0 || !isIdentifier(testName)
      ? []
      : id.slice(0, nameIndex).split('.').slice(1)
  for (let moduleLength = parts.length; moduleLength > 0; moduleLength--) {
    const names = [...parts.slice(moduleLength), testName]
    if (!names.every(isIdentifier)) break
    const path = findModule(`${parts.slice(0, moduleLength).join('/')}.py`, check.source, workspace)
    if (path === undefined) continue
    return {
      path,
      rerun: formatCommand(['pytest', [toPathArgument(path), ...names].join('::')]),
      findLine: () => Promise.resolve(findDefinitionLine(workspace.readText(path) ?? '', names))
    }
  }
  return { path: check.location && workspace.toRelativePath(check.location.file) }
}
