import type { NodePath } from '../../model/reader.ts'
import { toArray, toObject } from '../../util/json.ts'

export interface YamlNode {
  value: unknown
  path: NodePath
}

export const getChild = ({ value, path }: YamlNode, key: string): YamlNode => ({
  value: toObject(value)[key],
  path: [...path, key]
})

/** Returns the items of the sequences under `keys`. */
export const listItems = ({ value, path }: YamlNode, ...keys: string[]): YamlNode[] =>
  keys.flatMap((key) =>
    toArray(toObject(value)[key]).map((item, index) => ({ value: item, path: [...path, key, index] }))
  )

export const normalizeIdentifier = (name: unknown): string =>
  String(name)
    .replace(/^["`[]|["`\]]$/g, '')
    .toLowerCase()

/** Returns the nodes whose `name` key equals `name`, ignoring quotes and case. */
export const filterByName = (nodes: YamlNode[], name: string | undefined): YamlNode[] =>
  name === undefined
    ? []
    : nodes.filter(({ value }) => normalizeIdentifier(toObject(value).name) === normalizeIdentifier(name))
