import type { EngineStep, RepositoryFiles } from '../../model/project.ts'
import { quoteShellArgument } from '../../util/shell.ts'
import { filterPaths } from '../shared/project-files.ts'
import { isContractFile } from './contract-file.ts'

/** By server type, the extra of datacontract-cli that installs its driver. */
const EXTRAS = new Map([
  ['local', 'duckdb'],
  ['postgresql', 'postgres'],
  ...'athena azure bigquery databricks duckdb gcs kafka mysql oracle postgres redshift s3 snowflake sqlserver trino'
    .split(' ')
    .map((type): [string, string] => [type, type])
])

const extractServersBlock = (text: string): string | undefined =>
  /^servers:.*(?:\r?\n(?![a-zA-Z]).*)*/m.exec(text)?.[0]

/** Returns one step per contract: datacontract-cli tests one at a time, and each has its own exit code. */
export const detectProject = (files: RepositoryFiles): EngineStep[] =>
  filterPaths(files, isContractFile).map((path, index) => {
    const servers = extractServersBlock(files.get(path) ?? '')
    const serverType = /\btype: *["']?(\w+)/.exec(servers ?? '')?.[1] ?? ''
    const results = `datacontract-${index + 1}.json`
    return {
      id: 'datacontract',
      title: `Data contract ${path}`,
      packages: [`datacontract-cli[${EXTRAS.get(serverType) ?? 'all'}]`],
      // Its pinned duckdb has no wheel for later versions.
      maxPythonMinorVersion: 14,
      requirement: /^datacontract[-_]cli/im,
      commands: [`datacontract test ${quoteShellArgument(path)} --output ${results} --output-format json`],
      results,
      invocation: {
        pattern: /\bdatacontract +(?:test|ci)\b/,
        sourcePath: path,
        outputPattern: /--output[ =]["']?([^\s"']+)/
      },
      todo: servers ? undefined : `Add "servers" to ${path}. Without it, datacontract-cli tests no data.`
    }
  })
