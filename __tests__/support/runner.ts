import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { load } from 'js-yaml'
import { REPOSITORY } from './fake-github.ts'
import { createRuntimeToken } from './fake/artifacts.ts'
import { ROOT } from './process.ts'

export const ACTION = load(readFileSync(join(ROOT, 'action.yml'), 'utf8'))

/** Points every toolkit URL at the fake. The artifact client treats an IP address as Enterprise Server, so that URL has a host name. */
export const getServiceVariables = (github, runId, attempt) => ({
  GITHUB_REPOSITORY: REPOSITORY,
  GITHUB_API_URL: github.url,
  GITHUB_GRAPHQL_URL: `${github.url}/graphql`,
  GITHUB_SERVER_URL: `http://github.localhost:${github.port}`,
  ACTIONS_RESULTS_URL: `${github.url}/`,
  ACTIONS_RUNTIME_URL: `${github.url}/`,
  ACTIONS_RUNTIME_TOKEN: createRuntimeToken(runId, attempt)
})

/** The INPUT_ variables for a step's `with`, over the defaults in action.yml. */
export function getInputVariables(inputs, matrix) {
  const expressions = {
    '${{ github.token }}': 'workflow-token',
    '${{ job.check_run_id }}': '',
    '${{ toJSON(matrix) }}': JSON.stringify(matrix, null, 2)
  }
  const undeclaredInputs = Object.keys(inputs).filter((name) => !(name in ACTION.inputs))
  if (undeclaredInputs.length > 0) throw new Error(`action.yml has no input ${undeclaredInputs}`)
  return Object.fromEntries(
    Object.entries(ACTION.inputs).map(([name, { default: fallback = '' }]) => [
      `INPUT_${name.toUpperCase()}`,
      String(inputs[name] ?? expressions[fallback] ?? fallback)
    ])
  )
}

export const parseOutputs = (text) =>
  Object.fromEntries(
    [...text.matchAll(/^(.+)<<(.+)\n([^]*?)\n\2$/gm)].map(([, name, , value]) => [name, value])
  )

/** Returns the workflow commands that the runner would execute in `log`, in `::name::` or `##[name]` syntax. */
export function parseCommands(log) {
  return log.split(/\r\n?|\n/).flatMap((line) => {
    const [, name, properties, message] =
      /^\s*::([\w-]+) ?(.*?)::(.*)/.exec(line) ?? /##\[([\w-]+) ?(.*?)\](.*)/.exec(line) ?? []
    return name ? { name, properties, message: message.replace(/%(0A|0D|25)/g, decodeURIComponent) } : []
  })
}
