import { posix } from 'node:path'
import type { ProjectContext, RepositoryFiles } from '../../model/project.ts'
import { type JsonObject, toObject, toText } from '../../util/json.ts'
import { filterPaths, parseYamlObject } from '../shared/project-files.ts'

export interface DbtProfile {
  /** The directory of profiles.yml. Undefined if the file is outside the repository, so that CI lacks it. */
  directory?: string
  defaultTarget?: string
  outputs: JsonObject
}

const PROFILES_FILE = 'profiles.yml'
const ENV_VAR_CALL = /env_var\(\s*['"](\w+)['"]\s*(?:,\s*['"]?([^'")]*))?/g

/** Returns `value`, or the default of its `env_var` call. */
export function resolveDefault(value: unknown): string | undefined {
  const text = toText(value)
  return text?.includes('{{') ? [...text.matchAll(ENV_VAR_CALL)][0]?.[2] : text
}

/** Returns the variables that `value` reads with no default. */
export const listRequiredVariables = (value: unknown): string[] =>
  typeof value === 'object' && value !== null
    ? Object.values(value).flatMap(listRequiredVariables)
    : [...String(value).matchAll(ENV_VAR_CALL)].flatMap(([, name, fallback]) =>
        fallback === undefined && name ? name : []
      )

/** Searches the project directory, then the rest of the repository, then the user's profiles directory. */
export function findProfile(
  projectDirectory: string,
  profileName: string | undefined,
  files: RepositoryFiles,
  { env, readFile }: ProjectContext
): DbtProfile | undefined {
  const repositoryDirectories = [
    projectDirectory,
    ...filterPaths(files, (_, path) => posix.basename(path) === PROFILES_FILE).map((path) =>
      posix.dirname(path)
    ),
    posix.join(projectDirectory, '.dbt'),
    '.dbt',
    '.github'
  ]
  const home = env.HOME ?? env.USERPROFILE
  const userDirectories = [env.DBT_ENGINE_PROFILES_DIR, env.DBT_PROFILES_DIR, home && `${home}/.dbt`]
  for (const directory of [...repositoryDirectories, ...userDirectories]) {
    if (!directory) continue
    const profile = toObject(parseYamlObject(readFile(`${directory}/${PROFILES_FILE}`))[profileName ?? ''])
    if (!profile.outputs) continue
    return {
      directory: repositoryDirectories.includes(directory) ? directory : undefined,
      defaultTarget: resolveDefault(profile.target),
      outputs: toObject(profile.outputs)
    }
  }
  return undefined
}
