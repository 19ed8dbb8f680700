import { CORE_SCHEMA, load, mergeTag } from 'js-yaml'
import type { RepositoryFiles } from '../../model/project.ts'
import { type JsonObject, toObject } from '../../util/json.ts'

export const filterPaths = (
  files: RepositoryFiles,
  predicate: (text: string, path: string) => boolean
): string[] => [...files].filter(([path, text]) => predicate(text, path)).map(([path]) => path)

/** Returns the first `type` value in a YAML connection file, such as "postgres". */
export const extractConnectionType = (text = ''): string | undefined =>
  /^[ \t]*type: *["']?(\w+)/m.exec(text)?.[1]

/** Returns an empty object if `text` is not a valid YAML mapping. */
export function parseYamlObject(text = ''): JsonObject {
  try {
    return toObject(load(text, { schema: CORE_SCHEMA.withTags(mergeTag), json: true }))
  } catch {
    return {}
  }
}

/** Maps each variable to the repository secret of the same name, except those that the runner sets. */
export const createSecretVariables = (names: string[]): Record<string, string> =>
  Object.fromEntries(
    names
      .filter((name) => !/^(GITHUB_|RUNNER_|(CI|HOME|PATH|PWD|USER)$)/.test(name))
      .map((name) => [name, `\${{ secrets.${name} }}`])
  )
