import { getDatasetKey } from '../model/dataset.ts'
import { quoteText } from '../util/format.ts'
import { isGlob } from '../util/glob.ts'
import { toObject, toTextList } from '../util/json.ts'
import type { ValidationError } from './validation-errors.ts'

/** Requires that each alias is an exact name, belongs to one dataset, and has no entry in `datasets`. */
export function* validateAliases(datasets: unknown): Generator<ValidationError> {
  const entries = Object.entries(toObject(datasets))
  const entryKeys = new Set(entries.map(([name]) => getDatasetKey(name)))
  const namesByAlias = new Map<string, string>()
  for (const [name, policy] of entries) {
    const path = ['datasets', name, 'aliases']
    for (const alias of toTextList(toObject(policy).aliases)) {
      const key = getDatasetKey(alias)
      const owner = namesByAlias.get(key) ?? name
      namesByAlias.set(key, owner)
      const glob = [name, alias].find(isGlob)
      if (glob)
        yield {
          path,
          message: `"aliases" joins exact names, but ${quoteText(glob)} is a glob. Write each name.`
        }
      else if (entryKeys.has(key))
        yield {
          path,
          message: `the alias ${quoteText(alias)} has an entry in "datasets". Keep one entry for each dataset.`
        }
      else if (owner !== name)
        yield { path, message: `${quoteText(alias)} is already an alias of ${quoteText(owner)}. Keep one.` }
    }
  }
}
