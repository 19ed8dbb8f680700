import { parseYaml } from '../../config/yaml.ts'
import {
  type DefinitionVersions,
  diffDefinitionFiles
} from '../../evaluation/pull-request/diff-definitions.ts'
import type { FileChanges } from '../../evaluation/pull-request/input.ts'
import type { BaseCommit, DatasetDefinitions, DefinitionFile } from '../../model/base-commit.ts'
import type { ResultReader } from '../../model/reader.ts'

/** A changed file in the checkout, with the readers that may recognize it. */
export interface CandidateFile extends DefinitionFile {
  readers: ResultReader[]
}

/** Returns undefined if the text is not valid YAML, as with unquoted Jinja. */
function parseVersion(file: DefinitionFile, text: string): DefinitionFile | undefined {
  try {
    const document = /\.(ya?ml|json)$/.test(file.path) ? parseYaml(file.path, text).value : undefined
    return { ...file, text, document }
  } catch {
    return undefined
  }
}

async function listDefinitions(reader: ResultReader, file?: DefinitionFile): Promise<DatasetDefinitions> {
  return (file?.text && (await reader.listDatasetDefinitions?.(file))) || new Map()
}

/** Compares each of `files` that defines datasets or checks with its base version. */
export async function compareDefinitionFiles(
  files: CandidateFile[],
  base: BaseCommit
): Promise<Pick<FileChanges, 'entryChanges' | 'redefinedChecks' | 'removedChecks' | 'uncomparedPaths'>> {
  const versionsByPath = await base.readVersions(new Map(files.map(({ path, text }) => [path, text])))
  const comparedFiles: DefinitionVersions[] = []
  const uncomparedPaths: string[] = []
  for (const file of files) {
    const { path } = file
    const versions = versionsByPath.get(path)
    // The checkout is not that of the pull request.
    if (versions && versions.baseText === versions.headText) continue
    const baseFile = versions && parseVersion(file, versions.baseText)
    const headFile = parseVersion(file, versions?.headText ?? file.text)
    for (const reader of file.readers) {
      const baseDefinitions = await listDefinitions(reader, baseFile)
      const headDefinitions = await listDefinitions(reader, headFile)
      if (baseDefinitions.size + headDefinitions.size === 0) continue
      if (baseFile && headFile)
        comparedFiles.push({ path, engine: reader.id, baseDefinitions, headDefinitions })
      else if (base.changedFiles?.get(path) !== 'added') uncomparedPaths.push(path)
      break
    }
  }
  return { ...diffDefinitionFiles(comparedFiles), uncomparedPaths }
}
