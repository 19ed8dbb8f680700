import type { EngineStep, RepositoryFiles } from '../../model/project.ts'
import { quoteShellArgument } from '../../util/shell.ts'
import { createSecretVariables, extractConnectionType, filterPaths } from '../shared/project-files.ts'

const isYaml = (path: string): boolean => /\.ya?ml$/.test(path)

/** Soda v3 reads `${NAME}` from the environment, and v4 reads `${env.NAME}`. */
const createConnectionVariables = (text = ''): Record<string, string> =>
  createSecretVariables([...text.matchAll(/\$\{ *(?:env\.)?(\w+) *\}/g)].flatMap(([, name]) => name ?? []))

function detectScanSteps(files: RepositoryFiles): EngineStep[] {
  const checkPaths = filterPaths(
    files,
    (text, path) => isYaml(path) && /^(checks for .+|for each dataset \w+):/m.test(text)
  )
  if (checkPaths.length === 0) return []
  const dataSourcePattern = /^data_source (\S+):/m
  const [configuration] = filterPaths(files, (text, path) => isYaml(path) && dataSourcePattern.test(text))
  const text = files.get(configuration ?? '')
  const name = dataSourcePattern.exec(text ?? '')?.[1] ?? 'warehouse'
  const commandArguments = [
    'soda',
    'scan',
    '-d',
    name,
    '-c',
    configuration ?? 'configuration.yml',
    '-srf',
    'soda-scan.json',
    ...checkPaths
  ]
  return [
    {
      id: 'soda',
      title: 'Soda v3',
      packages: [
        `soda-core${extractConnectionType(text) ? `-${extractConnectionType(text)}` : ''}<4`,
        'setuptools'
      ],
      // Its pinned drivers have no wheels for later versions.
      maxPythonMinorVersion: 12,
      requirement: /^soda[-_]core[-_]/im,
      commands: [commandArguments.map(quoteShellArgument).join(' ')],
      env: createConnectionVariables(text),
      results: 'soda-scan.json',
      invocation: {
        pattern: /\bsoda +scan\b/,
        outputPattern: /(?:-srf|--scan-results-file)[ =]["']?([^\s"']+)/
      },
      todo: configuration
        ? `Soda scans the data source "${name}". Add a command and a results line for each other data source.`
        : 'Add a Soda configuration.yml with the data source "warehouse", and install its driver.'
    }
  ]
}

/** Returns one step per contract: Soda v4 verifies one at a time, and each has its own exit code. */
function detectContractSteps(files: RepositoryFiles): EngineStep[] {
  const sources = filterPaths(
    files,
    (text, path) => isYaml(path) && /^type:/m.test(text) && /^connection:/m.test(text)
  )
  const getDataSourceName = (contract: string): string | undefined =>
    /^dataset: *["']?([^/\n]+)\//m.exec(contract)?.[1]
  const getConfiguredName = (source: string): string | undefined =>
    /^name: *["']?([^\s"']+)/m.exec(files.get(source) ?? '')?.[1]
  return filterPaths(
    files,
    (text, path) => isYaml(path) && getDataSourceName(text) !== undefined && /^(columns|checks):/m.test(text)
  ).map((contract, index) => {
    const source =
      sources.find((path) => getConfiguredName(path) === getDataSourceName(files.get(contract) ?? '')) ??
      sources[0]
    const type = /^type: *["']?(\w+)/m.exec(files.get(source ?? '') ?? '')?.[1]
    const results = `soda-contract-${index + 1}.log`
    return {
      id: 'soda_contract',
      title: `Soda v4 contract ${contract}`,
      packages: [type ? `soda-${type}` : 'soda-core'],
      requirement: /^soda[-_](?!core[-_])/im,
      commands: [
        `soda contract verify -ds ${quoteShellArgument(source ?? 'data-source.yml')} -c ${quoteShellArgument(contract)} 2>&1 | tee ${results}`
      ],
      env: createConnectionVariables(files.get(source ?? '')),
      results,
      invocation: {
        pattern: /\bsoda +contract +verify\b/,
        sourcePath: contract,
        outputPattern: /\| *tee +["']?([^\s"']+)/
      },
      todo: source ? undefined : 'Add a Soda data-source.yml, and install its driver.'
    }
  })
}

export const detectProject = (files: RepositoryFiles): EngineStep[] => [
  ...detectScanSteps(files),
  ...detectContractSteps(files)
]
