import { existsSync, statSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { MAX_POLICY_BYTES } from '../model/limits.ts'
import { EMPTY_POLICY, type Policy } from '../model/policy.ts'
import { ConfigError } from '../model/settings.ts'
import { getErrorCode } from '../util/errors.ts'
import { readText } from '../util/files.ts'
import { toDisplayPath } from '../util/paths.ts'
import type { ConfigFile } from './parse-files.ts'

export type PolicyFiles = [policy: ConfigFile, ratchet: ConfigFile]

/** Accepts both `.yml` and `.yaml`, because an ignored policy file could cause a false go. */
function findYamlFile(stem: string): string {
  const [ymlPath, yamlPath] = [`${stem}.yml`, `${stem}.yaml`]
  if (!existsSync(yamlPath)) return ymlPath
  if (existsSync(ymlPath)) throw new ConfigError(`Both ${ymlPath} and ${yamlPath} exist. Keep one.`)
  return yamlPath
}

function readConfigFile(path: string, cwd: string, isRequired: boolean): ConfigFile {
  const name = toDisplayPath(path, cwd)
  try {
    const stats = statSync(path)
    if (stats.isFIFO()) throw new ConfigError(`${name} is a named pipe; expected a regular file.`)
    if (stats.size <= MAX_POLICY_BYTES) return { name, text: readText(path) }
  } catch (error) {
    if (error instanceof ConfigError) throw error
    const code = getErrorCode(error)
    if (code === 'ENOENT' && !isRequired) return { name, text: '' }
    throw new ConfigError(
      `${name} ${code === 'ENOENT' ? 'does not exist' : `cannot be read (${code})`}. Check "config", and that the repository is checked out.`
    )
  }
  throw new ConfigError(
    `${name} is larger than the limit of ${MAX_POLICY_BYTES / 2 ** 20} MiB. Check that "config" names the policy file.`
  )
}

/** Reads the policy and the ratchet file in its directory. A missing file is empty, unless `config` names it. */
export function readPolicyFiles(config: string | undefined, cwd: string): PolicyFiles {
  const configPath = config?.trim()
  const path = configPath ? resolve(cwd, configPath) : findYamlFile(join(cwd, 'dq-gate'))
  return [
    readConfigFile(path, cwd, Boolean(configPath)),
    readConfigFile(findYamlFile(join(dirname(path), 'dq-gate.ratchet')), cwd, false)
  ]
}

/** Parses `files`. If both are empty, the YAML parser and the validators are not loaded. */
export async function resolvePolicy(files: PolicyFiles): Promise<Policy> {
  if (files.every(({ text }) => text === '')) return EMPTY_POLICY
  return (await import('./parse-files.ts')).parsePolicyFiles(...files)
}

export const loadPolicy = async (config: string | undefined, cwd: string): Promise<Policy> =>
  resolvePolicy(readPolicyFiles(config, cwd))
