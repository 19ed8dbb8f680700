import { posix } from 'node:path'
import { selectArguments } from '../../model/check-arguments.ts'
import type { Check } from '../../model/check.ts'
import type { CheckLocation, Workspace } from '../../model/reader.ts'
import { parseJson, toObject } from '../../util/json.ts'
import { createFileSearch, createNodeLookups, memoizeByWorkspace, selectOnly } from '../shared/definitions.ts'
import { filterByName, getChild, listItems, type YamlNode } from '../shared/yaml-nodes.ts'

const listPackages = createFileSearch(/^datapackage\.json$|\.package\.json$/, /"resources"/)

const findResource = (root: YamlNode, dataset?: string): YamlNode | undefined =>
  filterByName(listItems(root, 'resources'), dataset)[0]

/** Returns the field of `check` in a data package or a schema file, or else its resource. */
function findCheckNode(root: YamlNode, check: Check): YamlNode | undefined {
  const resource = findResource(root, check.dataset)
  const fields = listItems(resource ? getChild(resource, 'schema') : root, 'fields')
  const position = Number(/^column (\d+)$/.exec(check.column ?? '')?.[1])
  return filterByName(fields, check.column)[0] ?? fields[position - 1] ?? resource
}

const loadPackage = memoizeByWorkspace(
  (workspace, path) => toObject(parseJson(workspace.readText(path) ?? '')).value
)

const findSchemaPath = memoizeByWorkspace((workspace, dataset) =>
  selectOnly(
    listPackages(workspace).flatMap(({ path }) => {
      const resource = findResource({ value: loadPackage(workspace, path), path: [] }, dataset)
      const { schema } = toObject(resource?.value)
      if (typeof schema !== 'string' || schema.includes('..')) return resource ? path : []
      const schemaPath = posix.join(posix.dirname(path), schema)
      return workspace.hasFile(schemaPath) ? schemaPath : path
    })
  )
)

export const locateCheck = (check: Check, workspace: Workspace): CheckLocation => ({
  path: findSchemaPath(workspace, check.dataset) ?? check.location?.file,
  ...createNodeLookups(
    workspace,
    (root) => findCheckNode(root, check),
    ({ value }) => {
      const { type, format, constraints } = toObject(value)
      if (check.name === 'type-error') return selectArguments({ type, format })
      const constraint = toObject(constraints)[check.name]
      return constraint === true ? undefined : selectArguments({ [check.name]: constraint })
    }
  )
})
