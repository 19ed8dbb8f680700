import { EMPTY_POLICY, type Policy } from '../model/policy.ts'
import { ConfigError, type ConfigErrorDetail } from '../model/settings.ts'
import { computeShortHash } from '../util/hash.ts'
import { memoizeValue } from '../util/memoize.ts'
import { parsePolicy } from './parse-policy.ts'
import { parseRatchet } from './parse-ratchet.ts'

export interface ConfigFile {
  name: string
  text: string
}

/** Hashes the parsed `value`, so that a change of comments or layout does not change the digest. */
const computeContentDigest = (value: object): string =>
  Object.keys(value).length === 0 ? '' : computeShortHash(JSON.stringify(value))

/** Throws one `ConfigError` with the errors of both files. */
export function parsePolicyFiles(policyFile: ConfigFile, ratchetFile: ConfigFile): Policy {
  const errors: ConfigErrorDetail[] = []
  const tryParse = <Value>(
    parse: (name: string, text: string) => Value,
    { name, text }: ConfigFile
  ): Value | undefined => {
    try {
      return parse(name, text)
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error
      errors.push(...error.details)
      return undefined
    }
  }
  const { policy = EMPTY_POLICY, document = {} } = tryParse(parsePolicy, policyFile) ?? {}
  const ratchet = tryParse(parseRatchet, ratchetFile) ?? []
  if (errors.length > 0) throw new ConfigError(...errors)
  return {
    ...policy,
    ratchet,
    getDigests: memoizeValue(() => ({
      policy: computeContentDigest(document),
      ratchet: computeContentDigest(ratchet.map((entry) => ({ ...entry, location: undefined })))
    }))
  }
}
