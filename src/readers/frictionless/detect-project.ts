import { posix } from 'node:path'
import type { EngineStep, RepositoryFiles } from '../../model/project.ts'
import { quoteShellArgument } from '../../util/shell.ts'
import { filterPaths } from '../shared/project-files.ts'

const isPackageDescriptor = (text: string, path: string): boolean =>
  /(datapackage|\.package)\.(json|ya?ml)$/.test(path) && /"resources"\s*:|^resources:/m.test(text)

/** By file extension, the extra of frictionless that reads it. */
const EXTRAS: [RegExp, string][] = [
  [/\.xlsx?\b/, 'excel'],
  [/\.parq(uet)?\b/, 'parquet'],
  [/\.ods\b/, 'ods'],
  [/\bpath"?: *"?[^\s"]+\.(jsonl?|ndjson|geojson)\b/, 'json']
]

/** Returns one step per data package. */
export const detectProject = (files: RepositoryFiles): EngineStep[] =>
  filterPaths(files, isPackageDescriptor).map((path, index) => {
    const extras = EXTRAS.filter(([pattern]) => pattern.test(files.get(path) ?? '')).map(([, extra]) => extra)
    // The reader takes the column names from a descriptor in the report's directory.
    const results = posix.join(posix.dirname(path), `frictionless-${index + 1}.json`)
    return {
      id: 'frictionless',
      title: `Frictionless package ${path}`,
      packages: [extras.length > 0 ? `frictionless[${extras.join()}]` : 'frictionless'],
      requirement: /^frictionless\b/im,
      commands: [
        `frictionless validate ${quoteShellArgument(path)} --type package --json > ${quoteShellArgument(results)}`
      ],
      results,
      invocation: {
        pattern: /\bfrictionless +validate\b/,
        sourcePath: path,
        outputPattern: /--json.* > *["']?([^\s"']+)/
      }
    }
  })
