import { toText, toTextList, isObject } from '../../util/json.ts'

/** Accepts a name, an array of names, or an object with `name`, `team` or `email`. */
export function parseOwner(value: unknown): string | undefined {
  if (value === undefined || typeof value === 'string') return toText(value?.trim())
  if (isObject(value)) return toText(value.name) ?? toText(value.team) ?? toTextList(value.email)[0]
  return toText(toTextList(value).join(', '))
}
