import {
  createFileSearch,
  formatCommand,
  memoizeByWorkspace,
  selectOnly,
  toPathArgument
} from '../shared/definitions.ts'

const listScanConfigurations = createFileSearch(/\.ya?ml$/, /^data_source \S+:/m)
const listDataSources = createFileSearch(/\.ya?ml$/, /^connection:/m)

/** Returns the command that runs the checks file or contract at `path`, if only one data source can apply to it. */
export const buildRerunCommand = memoizeByWorkspace((workspace, path): string | undefined => {
  const text = workspace.readText(path)
  if (text === undefined) return undefined
  const contractSource = /^dataset: *["']?([^/\n]+)\//m.exec(text)?.[1]
  if (contractSource !== undefined) {
    const source = selectOnly(
      listDataSources(workspace).filter(
        (file) => /^name: *["']?([^\s"']+)/m.exec(file.text)?.[1] === contractSource
      )
    )
    return (
      source &&
      formatCommand([
        'soda',
        'contract',
        'verify',
        '-ds',
        toPathArgument(source.path),
        '-c',
        toPathArgument(path)
      ])
    )
  }
  const source = selectOnly(
    listScanConfigurations(workspace).flatMap((file) =>
      Array.from(file.text.matchAll(/^data_source (\w\S*):/gm), ([, name = '']) => ({
        name,
        path: file.path
      }))
    )
  )
  return (
    source &&
    formatCommand([
      'soda',
      'scan',
      '-d',
      source.name,
      '-c',
      toPathArgument(source.path),
      toPathArgument(path)
    ])
  )
})
