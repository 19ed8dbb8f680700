import type { FromSchema } from 'json-schema-to-ts'
import { KINDS } from './check-enums.ts'

const lineageNodeSchema = {
  type: 'object',
  required: ['name'],
  additionalProperties: false,
  properties: {
    name: { type: 'string', description: 'The name of the dataset or exposure, or the id of the check.' },
    original_name: { type: 'string', description: 'The engine\'s name, if it is an alias of "name".' },
    type: {
      enum: ['exposure', 'check'],
      description: 'Absent for a dataset. A check is a node only if it reads several datasets.'
    },
    file: { type: 'string', description: 'The file that defines only this node.' },
    properties_file: { type: 'string', description: 'The YAML file that configures it.' },
    children: {
      type: 'array',
      items: { type: 'integer', minimum: 0 },
      description: 'The indexes of the nodes that read it.'
    },
    not_run_kinds: {
      type: 'array',
      items: { enum: KINDS },
      description: 'The kinds of its checks that this run did not select.'
    }
  }
} as const

export const lineageSchema = {
  description: "The project's dependency graph. Only the report of a pull request or a shard has it.",
  type: 'object',
  required: ['nodes', 'check_files'],
  additionalProperties: false,
  properties: {
    project: { type: 'string' },
    directory: { type: 'string', description: 'The repository path that the files are relative to.' },
    nodes: { type: 'array', items: lineageNodeSchema },
    check_files: { type: 'array', items: { type: 'string' }, description: 'The files that define checks.' }
  }
} as const

export type LineageNode = FromSchema<typeof lineageNodeSchema>
export type Lineage = FromSchema<typeof lineageSchema>

/** Returns the repository path of `file`, which is relative to `directory`. */
export const toLineagePath = ({ directory = '.' }: Lineage, file: string): string =>
  directory === '.' ? file : `${directory}/${file}`
