import { selectArguments } from '../../model/check-arguments.ts'
import type { Check } from '../../model/check.ts'
import type { CheckLocation, Workspace } from '../../model/reader.ts'
import { toObject, toTextList } from '../../util/json.ts'
import { createFileSearch, createNodeLookups, memoizeByWorkspace, selectOnly } from '../shared/definitions.ts'
import { filterByName, getChild, listItems, type YamlNode } from '../shared/yaml-nodes.ts'

const listPipelineFiles = createFileSearch(/\.ya?ml$/, /^[ -]*pipeline: /m)

const findPipelineFile = memoizeByWorkspace((workspace, pipeline) => {
  const pattern = new RegExp(`^[ -]*pipeline: +["']?${RegExp.escape(pipeline)}(?![\\w-])`, 'm')
  return selectOnly(listPipelineFiles(workspace).filter(({ text }) => pattern.test(text)))?.path
})

/** Returns the check's test, or else its node. */
function findCheckNode(
  root: YamlNode,
  pipeline: string,
  { dataset, column, name }: Check
): YamlNode | undefined {
  const pipelines = listItems(root, 'pipelines').filter(({ value }) => toObject(value).pipeline === pipeline)
  const [node] = pipelines.flatMap((item) => filterByName(listItems(item, 'nodes'), dataset))
  if (!node) return undefined
  const tests = [...listItems(getChild(node, 'validation'), 'tests'), ...listItems(node, 'contracts')].filter(
    ({ value }) => {
      const test = toObject(value)
      const hasColumn = column === undefined || toTextList(test.columns ?? test.column).includes(column)
      return hasColumn && (test.type === name || test.name === name)
    }
  )
  return selectOnly(tests) ?? node
}

/** A story has the configuration with its variables substituted, so arguments come from the repository. */
export function locateCheck(check: Check, workspace: Workspace): CheckLocation {
  const [, pipeline = ''] = check.check_id.split('.')
  return {
    path: findPipelineFile(workspace, pipeline) ?? check.location?.file,
    ...createNodeLookups(
      workspace,
      (root) => findCheckNode(root, pipeline, check),
      ({ value, path }) =>
        path.at(-2) === 'nodes'
          ? undefined
          : selectArguments(value, ['type', 'name', 'column', 'columns', 'on_fail'])
    )
  }
}
