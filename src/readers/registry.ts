import type { ResultReader } from '../model/reader.ts'
import { customReader } from './custom/index.ts'
import { datacontractReader } from './datacontract/index.ts'
import { dbtReader } from './dbt/index.ts'
import { deequReader } from './deequ/index.ts'
import { frictionlessReader } from './frictionless/index.ts'
import { gxReader } from './gx/index.ts'
import { junitReader } from './junit/index.ts'
import { odibiReader } from './odibi/index.ts'
import { openlineageReader } from './openlineage/index.ts'
import { panderaReader } from './pandera/index.ts'
import { reportReader } from './report/index.ts'
import { sodaReader } from './soda/index.ts'

/**
 * In order of precedence. GX searches the whole document, so it follows the formats that have distinctive
 * top-level keys. The custom format is the least distinctive, so it is last.
 */
export const READERS: readonly ResultReader[] = [
  reportReader,
  dbtReader,
  odibiReader,
  datacontractReader,
  deequReader,
  frictionlessReader,
  openlineageReader,
  panderaReader,
  sodaReader,
  gxReader,
  junitReader,
  customReader
]

export const COMPANION_NAMES = [...new Set(READERS.flatMap(({ companionFiles = [] }) => companionFiles))]
