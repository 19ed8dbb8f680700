import { posix } from 'node:path'
import type { Check } from '../../model/check.ts'
import type { Workspace } from '../../model/reader.ts'
import { sanitizeLine } from '../../util/sanitize.ts'
import { quoteShellArgument } from '../../util/shell.ts'
import { getTestName, parseCheckId } from './check-id.ts'

/** Whether dbt would parse `name` as an option or as selector syntax. */
const isInvalidNodeName = (name: string): boolean =>
  !/^\w+$/.test(name) && /^-|^$|[\s\p{C},+@*?[\]:/\\]/u.test(name)

function buildSelectionArguments(check: Check): string[] | undefined {
  const { resourceType, nameParts } = parseCheckId(check)
  if (nameParts.length === 0 || nameParts.some(isInvalidNodeName)) return undefined
  const name = nameParts.join('.')
  if (resourceType === 'test') return ['test', '--select', getTestName(check)]
  if (resourceType === 'unit_test') return ['test', '--select', nameParts.slice(0, 2).join(',')]
  if (resourceType === 'source') return ['source', 'freshness', '--select', `source:${name}`]
  if (resourceType === 'freshness') return ['freshness', '--select', name]
  return ['model', 'seed', 'snapshot'].includes(resourceType) ? ['build', '--select', name] : undefined
}

/** Derives the command from the check id only, so that a result file or report cannot inject a command. */
export function buildRerunCommand(
  check: Check,
  projectDirectory: string,
  workspace: Workspace
): string | undefined {
  const selectionArguments = buildSelectionArguments(check)
  const directory = posix.normalize(projectDirectory).replace(/^-/, './-')
  // Reporters sanitize text, and must not alter the command.
  if (!selectionArguments || sanitizeLine(directory) !== directory) return undefined
  const command = ['dbt', ...selectionArguments].map(quoteShellArgument).join(' ')
  if (directory === '.') return command
  // dbt searches for profiles.yml in the working directory, not in --project-dir.
  return workspace.hasFile(posix.join(directory, 'profiles.yml'))
    ? `(cd ${quoteShellArgument(directory)} && ${command})`
    : `${command} --project-dir ${quoteShellArgument(directory)}`
}
