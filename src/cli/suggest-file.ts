import { dump } from 'js-yaml'
import { loadPolicy } from '../config/load-policy.ts'
import { DataFileError, describeErrorCode } from '../data-files/errors.ts'
import { findDelivery } from '../data-files/find-delivery.ts'
import { suggestFileEntry } from '../data-files/suggest/index.ts'
import { applyMatchedPath } from '../model/file-patterns.ts'
import { ConfigError } from '../model/settings.ts'
import { toDisplayPath } from '../util/paths.ts'
import type { CliEnvironment } from './environment.ts'
import { printLines } from './print.ts'

/** The nesting level of a test in `files`, which is written on one line. */
const TEST_LEVEL = 4

/** Prints a policy for the data file at `filePath`, which may be a glob. An existing entry supplies `csv`. */
export async function printFileSuggestion(
  filePath: string,
  { cwd, now, stdout }: CliEnvironment
): Promise<void> {
  const path = toDisplayPath(filePath, cwd)
  const { files = [] } = await loadPolicy(undefined, cwd)
  const matchedPath = findDelivery({ path }, files, cwd)
  if (matchedPath === undefined)
    throw new ConfigError(
      `${path} does not exist. Expected a data file, or a history from "dq-gate check --state".`
    )
  const { csv } = files.find((entry) => findDelivery(entry, files, cwd) === matchedPath) ?? {}
  try {
    const { entry, notes } = await suggestFileEntry(applyMatchedPath({ path, csv }, matchedPath), cwd, now)
    const document = { files: [{ path, ...(csv && { csv }), tests: entry.tests }] }
    printLines(stdout, [
      '# The file passes these tests. Review them: one delivery does not show every valid value.',
      ...notes.map((note) => `# ${note}`)
    ])
    // `printLines` would change whitespace in a value. A string with a log command is quoted, so it can be escaped.
    const text = dump(document, { flowLevel: TEST_LEVEL, lineWidth: -1, quoteStyle: 'double' })
    stdout.write(text.replaceAll('##[', String.raw`##\x5b`))
  } catch (error) {
    const cause =
      error instanceof DataFileError ? error.message : `The file cannot be read (${describeErrorCode(error)})`
    throw new ConfigError(`${matchedPath}: ${cause}.`)
  }
}
