import { existsSync, readdirSync, statSync } from 'node:fs'
import { dirname, isAbsolute, join, posix, relative, resolve, sep } from 'node:path'
import type { NodePath, Workspace } from '../model/reader.ts'
import { readText } from '../util/files.ts'
import { memoizeByKey, memoizeValue } from '../util/memoize.ts'
import { toDisplayPath, toPosixPath } from '../util/paths.ts'
import { isIgnoredDirectory } from './ignored-directories.ts'
import { listAncestorDirectories } from './shared/paths.ts'

/** JSON is parsed as YAML, whose parser records line numbers. */
const DOCUMENT_PATH = /\.(ya?ml|json)$/

const MAX_DEPTH = 5
const MAX_DIRECTORIES = 2000
const MAX_BYTES = 2_000_000

/** Source locations are optional, so an unreadable or invalid file must not fail the run. */
function tryOrUndefined<Value>(operation: () => Value): Value | undefined {
  try {
    return operation()
  } catch {
    return undefined
  }
}

/** Returns the source directories under `root`, in breadth-first order. */
function listDirectories(root: string): string[] {
  const directories = ['.']
  for (const directory of directories) {
    if (directories.length > MAX_DIRECTORIES || directory.split('/').length >= MAX_DEPTH) break
    const entries = tryOrUndefined(() => readdirSync(join(root, directory), { withFileTypes: true }))
    for (const entry of entries ?? []) {
      if (entry.isDirectory() && !isIgnoredDirectory(entry.name))
        directories.push(posix.join(directory, entry.name))
    }
  }
  return directories
}

export class FileSystemWorkspace implements Workspace {
  readonly #cwd: string

  constructor(cwd: string) {
    this.#cwd = cwd
  }

  toRelativePath = (path: string): string => toDisplayPath(path, this.#cwd)

  hasFile = memoizeByKey((path) => tryOrUndefined(() => statSync(resolve(this.#cwd, path)).isFile()) === true)

  readText = memoizeByKey((path) => {
    const absolutePath = resolve(this.#cwd, path)
    return tryOrUndefined(() =>
      this.hasFile(path) && statSync(absolutePath).size <= MAX_BYTES ? readText(absolutePath) : undefined
    )
  })

  #getDirectories = memoizeValue(() => listDirectories(this.#cwd))

  findDirectoriesWith = memoizeByKey((file) =>
    this.#getDirectories().filter((directory) => this.hasFile(posix.join(directory, file)))
  )

  #getFiles = memoizeValue(() =>
    this.#getDirectories().flatMap((directory) =>
      (tryOrUndefined(() => readdirSync(join(this.#cwd, directory), { withFileTypes: true })) ?? [])
        .filter((entry) => entry.isFile())
        .map(({ name }) => posix.join(directory, name))
    )
  )

  listFiles(namePattern: RegExp): string[] {
    return this.#getFiles().filter((path) => namePattern.test(posix.basename(path)))
  }

  findFile(file: string, resultPath: string | undefined): string | undefined {
    if (isAbsolute(file)) return undefined
    const nearestPath = listAncestorDirectories(resultPath)
      .map((directory) => posix.join(directory, file))
      .find(this.hasFile)
    if (nearestPath !== undefined) return nearestPath
    const [directory, otherDirectory] = this.findDirectoriesWith(file)
    return directory !== undefined && otherDirectory === undefined ? posix.join(directory, file) : undefined
  }

  #loadYaml = memoizeByKey(async (path) => {
    const { parseYaml } = await import('../config/yaml.ts')
    return tryOrUndefined(() => parseYaml(path, this.readText(path) ?? ''))
  })

  async loadDocument(path: string): Promise<unknown> {
    return DOCUMENT_PATH.test(path) ? (await this.#loadYaml(path))?.value : undefined
  }

  async findDefinitionLine(
    path: string,
    findNode: (document: unknown) => NodePath | undefined
  ): Promise<number | undefined> {
    // Any other file, such as a SQL test, defines exactly one check.
    if (!DOCUMENT_PATH.test(path)) return 1
    const yamlFile = await this.#loadYaml(path)
    const nodePath = yamlFile && findNode(yamlFile.value)
    return nodePath && yamlFile.getLineNumber(nodePath)
  }

  #findRepositoryRoot: (directory: string) => string | undefined = memoizeByKey((directory) => {
    if (existsSync(join(directory, '.git'))) return directory
    return dirname(directory) === directory ? undefined : this.#findRepositoryRoot(dirname(directory))
  })

  /** Returns the repository that contains the working directory, or else one of `paths`. Defaults to the former. */
  findRepositoryRoot(paths: string[]): string {
    const directories = [resolve(this.#cwd), ...paths.map((path) => dirname(resolve(this.#cwd, path)))]
    return toPosixPath(directories.map(this.#findRepositoryRoot).find(Boolean) ?? resolve(this.#cwd))
  }

  /** Returns `path` relative to the repository root, which may be above or below the working directory. */
  toRepositoryPath(path: string): string {
    const absolutePath = resolve(this.#cwd, path)
    const root =
      this.#findRepositoryRoot(resolve(this.#cwd)) ?? this.#findRepositoryRoot(dirname(absolutePath))
    return root && absolutePath.startsWith(root + sep) ? toPosixPath(relative(root, absolutePath)) : path
  }
}
