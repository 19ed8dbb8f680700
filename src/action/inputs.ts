import { getInput } from '@actions/core'
import { OPTIONS, type Options, parseChoice } from '../config/options.ts'
import { listResultPaths } from '../config/result-entries.ts'
import { isShardRun, tryParseShard } from '../config/shard.ts'
import type { Environment } from '../model/platform.ts'
import type { ReportOptions } from '../platforms/github/write-reports.ts'
import { computeShortHash } from '../util/hash.ts'

export interface OutputOptions extends ReportOptions {
  tickets: boolean
  /** The error of an invalid input. */
  configError?: unknown
}

export const readOptions = (): Options =>
  Object.fromEntries(['results', ...Object.keys(OPTIONS)].map((name) => [name, getInput(name)]))

/** An empty input takes its first choice. An invalid input takes the choice that publishes the least. */
export function readOutputOptions(options: Options): OutputOptions {
  let configError: unknown
  const readChoice = <Choice extends string>(
    name: string,
    choices: [Choice, ...Choice[]],
    fallback: Choice
  ): Choice => {
    try {
      return parseChoice(name, getInput(name), choices) ?? choices[0]
    } catch (error) {
      configError = error
      return fallback
    }
  }
  const comment = readChoice('comment', ['always', 'on-failure', 'never'], 'never')
  const artifact = readChoice('artifact', ['report', 'all', 'none'], 'none')
  const tickets = readChoice('tickets', ['false', 'true'], 'false') === 'true'
  // The merging job owns the comment.
  return { comment: isShardRun(options) ? 'skip' : comment, artifact, tickets, configError }
}

/** Returns the key of the comment and the artifact. It is valid in an HTML comment and in an artifact name. */
export function getGateKey({ shard: shardText }: Options, env: Environment): string {
  const [name, matrix] = [getInput('name'), getInput('matrix')]
  const workflowFile = env.GITHUB_WORKFLOW_REF?.split('@')[0] ?? env.GITHUB_WORKFLOW
  const identity = name || JSON.stringify([workflowFile, env.GITHUB_JOB, matrix, env.GITHUB_ACTION])
  const slug = (name || (env.GITHUB_JOB ?? 'gate'))
    .replace(/[^\w.]+/g, '-')
    .replace(/^-|-$/g, '')
    .slice(0, 60)
  const key = slug === name ? name : `${slug}-${computeShortHash(identity)}`
  if (!isShardRun({ shard: shardText })) return key
  const shard = tryParseShard(shardText)
  return `${key}-shard-${shard ? `${shard.index}-of-${shard.total}` : computeShortHash(`${shardText}${matrix}`)}`
}

export const computeInputsHash = ({ results, config, state }: Options): string =>
  computeShortHash(JSON.stringify([listResultPaths(results), config, state]))
