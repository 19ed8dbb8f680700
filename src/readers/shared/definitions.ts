import type { CheckLocation, Workspace } from '../../model/reader.ts'
import type { JsonObject } from '../../util/json.ts'
import { memoizeByKey } from '../../util/memoize.ts'
import { sanitizeLine } from '../../util/sanitize.ts'
import { quoteShellArgument } from '../../util/shell.ts'
import type { YamlNode } from './yaml-nodes.ts'

export interface SourceFile {
  path: string
  text: string
}

/** Caches `compute` by workspace and key, because many failing checks search the same files. */
export function memoizeByWorkspace<Value>(
  compute: (workspace: Workspace, key: string) => Value
): (workspace: Workspace, key?: string) => Value {
  const lookups = new WeakMap<Workspace, (key: string) => Value>()
  return (workspace, key = '') => {
    const lookup = lookups.get(workspace) ?? memoizeByKey((item: string) => compute(workspace, item))
    lookups.set(workspace, lookup)
    return lookup(key)
  }
}

/** Returns a cached lookup of the files whose name and text match the patterns. */
export const createFileSearch = (
  namePattern: RegExp,
  textPattern: RegExp
): ((workspace: Workspace) => SourceFile[]) =>
  memoizeByWorkspace((workspace) =>
    workspace
      .listFiles(namePattern)
      .map((path) => ({ path, text: workspace.readText(path) ?? '' }))
      .filter(({ text }) => textPattern.test(text))
  )

/** Returns undefined unless there is exactly one item, because a wrong link or command misleads. */
export const selectOnly = <Item>(items: Item[]): Item | undefined =>
  items.length === 1 ? items[0] : undefined

export const getLineNumber = (text: string, offset: number): number =>
  text.slice(0, offset).split('\n').length

/** Prefixes a relative path that a program would parse as an option. */
export const toPathArgument = (path: string): string => path.replace(/^-/, './-')

/** Returns undefined if a reporter, which sanitizes text, would alter the command. */
export function formatCommand(commandArguments: string[]): string | undefined {
  const command = commandArguments.map(quoteShellArgument).join(' ')
  return sanitizeLine(command) === command ? command : undefined
}

/** Returns the lookups for a check that is the node that `findNode` selects in a YAML or JSON file. */
export function createNodeLookups(
  workspace: Workspace,
  findNode: (root: YamlNode) => YamlNode | undefined,
  getArguments: (node: YamlNode) => JsonObject | undefined
): Pick<CheckLocation, 'findLine' | 'findArguments'> {
  const findInDocument = memoizeByKey((document: unknown) => findNode({ value: document, path: [] }))
  return {
    findLine: (path) => workspace.findDefinitionLine(path, (document) => findInDocument(document)?.path),
    async findArguments(path) {
      const node = findInDocument(await workspace.loadDocument(path))
      return node && getArguments(node)
    }
  }
}
