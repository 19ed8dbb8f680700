import { type Stats, statSync } from 'node:fs'
import { resolve } from 'node:path'
import { isEmptyAllowed } from '../evaluation/datasets/allow-empty.ts'
import {
  addRowTestCounts,
  type FailingRowIds,
  selectRejectedRows
} from '../evaluation/files/rejected-rows.ts'
import { DATA_FILE_ENGINE } from '../model/codes.ts'
import { isMaskedName } from '../model/column-labels.ts'
import { type DataFormatId, isFlatFormat, type ProgressHandler, type Snapshot } from '../model/data-format.ts'
import { type Dataset, excludeRejectedRows, inheritColumnTypes } from '../model/dataset.ts'
import type { DataFile, EngineRun, EvidenceError } from '../model/evidence.ts'
import { isPathGlob } from '../model/file-patterns.ts'
import { type FilePolicy, hasOutputPath } from '../model/files.ts'
import type { Policy } from '../model/policy.ts'
import type { Settings } from '../model/settings.ts'
import { formatList } from '../util/format.ts'
import { MINUTE } from '../util/time.ts'
import { findPublishedPath, loadPublishedBaseline } from './baseline.ts'
import { DataFileError, describeErrorCode } from './errors.ts'
import { createDeliveryCheck } from './late-files.ts'
import { type FileMeasurement, type OpenFile, openFile } from './measure.ts'
import { createSnapshot, getFileFingerprint } from './snapshot.ts'
import { TimeoutError } from './timeout.ts'

/** A file of at most this size is validated too quickly for progress output to be readable. */
const PROGRESS_THRESHOLD_BYTES = 8 * 2 ** 20

const MASKED_NAMES_NOTE =
  'The first row may be data, so column names are replaced by digests. Set "header" under "csv", or test a column.'

/** What publishing needs in order to write a validated file. */
export interface ValidatedContent {
  snapshot: Snapshot
  formatId: DataFormatId
  failingRowIds: FailingRowIds
  /** The entries of `failingRowIds` whose rows are not published. */
  rejectedRowIds: FailingRowIds
  emptyRowCount: number
  /** Of the checked file. The snapshot can be a private copy with other permissions. */
  sourceStats: Stats
  /** The fingerprint of the file at `publish`, taken before it was read as the baseline. */
  publishedFingerprint?: string
}

export interface ValidatedFile {
  file: DataFile
  run: EngineRun
  /** Undefined if the file is unreadable. */
  content?: ValidatedContent
  onProgress: ProgressHandler
}

export interface ValidationContext {
  policy: Policy
  settings: Settings
  cwd: string
  now: number
  canPublish: boolean
  createTempPath: () => string
  showProgress?: (text: string) => void
}

function checkZeroRows(
  { isStructureValid, testChecks }: FileMeasurement,
  datasets: Dataset[],
  policy: Policy
): EvidenceError[] {
  const emptyTables = datasets.filter(
    (dataset) => excludeRejectedRows(dataset).rows === 0 && !isEmptyAllowed(dataset, policy)
  )
  const testedEmptyTables = emptyTables.filter(({ name }) =>
    testChecks.some(({ dataset, status }) => dataset === name && status !== 'skipped')
  )
  const isFileEmpty = emptyTables.length === datasets.length
  if (!isStructureValid || (!isFileEmpty && testedEmptyTables.length === 0)) return []
  const subject = isFileEmpty
    ? 'The file'
    : `The table ${formatList(testedEmptyTables.map(({ name }) => name))}`
  const hasRejectedRows = (isFileEmpty ? emptyTables : testedEmptyTables).some(({ rows }) => rows)
  const message = `${subject} has ${hasRejectedRows ? 'only rejected rows' : 'no rows'}. Check the step that writes it, or set "allow_empty: true" on the dataset if that is expected.`
  return [{ code: 'zero rows', message, excusedBy: 'allow-empty' }]
}

function createEvidenceError(error: unknown): EvidenceError {
  const message =
    error instanceof DataFileError
      ? `${error.message}.`
      : `The file cannot be read (${describeErrorCode(error)}). Check its permissions, and that its tables and views can be queried.`
  return { code: error instanceof TimeoutError ? 'timeout' : 'unreadable', message }
}

function createProgressHandler(path: string, { cwd, showProgress }: ValidationContext): ProgressHandler {
  let isLargeFile: boolean | undefined
  return (step, fraction) => {
    isLargeFile ??=
      (statSync(resolve(cwd, path), { throwIfNoEntry: false })?.size ?? 0) > PROGRESS_THRESHOLD_BYTES
    if (!isLargeFile) return
    const percentage = fraction === undefined ? '' : ` ${Math.min(100, Math.floor(fraction * 100))}%`
    showProgress?.(`${path}: ${step}${percentage}`)
  }
}

/** An entry of `files`, with the file that was found for it. */
export interface Delivery {
  entry: FilePolicy
  entryIndex: number
  /** `entry` with the matched path, and with `{filename}` expanded. */
  policy: FilePolicy
  isFound: boolean
  /** The cause, if `max-age` applies to the file and it is older. */
  staleReason?: string
}

function createDataFile({ entry, entryIndex, policy }: Delivery, context: ValidationContext): DataFile {
  const location = context.policy.getLocation('files', String(entryIndex))
  return { path: policy.path, policy: { ...policy, path: entry.path }, location, isStructureValid: false }
}

/** Rejects if the file is missing or unreadable. */
export function openDelivery({ policy, isFound }: Delivery, context: ValidationContext): Promise<OpenFile> {
  const { settings, cwd, now, canPublish, createTempPath } = context
  if (!isFound && isPathGlob(policy.path))
    throw new DataFileError(
      'No file matches "path". Check the glob and the delivery, or set "optional: true"'
    )
  const needsCopy = canPublish && hasOutputPath(policy)
  const snapshot = createSnapshot(resolve(cwd, policy.path), policy, { needsCopy, createTempPath })
  const onProgress = createProgressHandler(policy.path, context)
  return openFile(snapshot, { ...settings, now, createTempPath, onProgress })
}

/** Returns the result of a file whose validation ended with `error`. */
export const createFailedResult = (
  delivery: Delivery,
  error: unknown,
  context: ValidationContext
): ValidatedFile => ({
  file: createDataFile(delivery, context),
  run: { engine: DATA_FILE_ENGINE, checks: [], datasets: [], errors: [createEvidenceError(error)] },
  onProgress: () => undefined
})

function createStaleErrors({ staleReason }: Delivery): EvidenceError[] {
  const fix = 'Check the delivery, raise max-age, or set "optional: true" on the file'
  return staleReason ? [{ code: 'stale', message: `${staleReason}. ${fix}.` }] : []
}

/** Selects the rejected rows of a tested file, and loads its baseline. */
export async function buildValidatedFile(
  delivery: Delivery,
  testedFile: OpenFile,
  measurement: FileMeasurement,
  context: ValidationContext
): Promise<ValidatedFile> {
  const { cwd, now } = context
  const { entry, entryIndex, policy } = delivery
  const { snapshot, onProgress } = testedFile
  const file = createDataFile(delivery, context)
  const { formatId, isStructureValid, structureChecks, testChecks, failingRowIds, emptyRowCount } =
    measurement
  if (entry.optional) structureChecks.push(createDeliveryCheck(policy, isFlatFormat(formatId)))
  for (const check of structureChecks) check.location = file.location
  for (const [testIndex, check] of testChecks.entries())
    check.location = context.policy.getLocation('files', String(entryIndex), 'tests', String(testIndex))
  const rejectedRowIds = selectRejectedRows(failingRowIds, policy, context.policy)
  const datasets = measurement.datasets.map((dataset) =>
    addRowTestCounts(dataset, failingRowIds, rejectedRowIds)
  )
  const sourceStats = statSync(resolve(cwd, policy.path))
  const publishedFingerprint = policy.publish && getFileFingerprint(resolve(cwd, policy.publish))
  const { published, notes = [] } = isStructureValid
    ? await loadPublishedBaseline(
        { ...policy, publish: findPublishedPath(entry, policy, cwd) },
        cwd,
        testedFile
      )
    : {}
  // A JSON file with no rows names no columns, so the published ones stay the baseline.
  const publishedColumns = isFlatFormat(formatId) ? published?.tables.at(-1)?.columns : undefined
  for (const dataset of datasets)
    dataset.columns = dataset.columns
      ? inheritColumnTypes(dataset.columns, publishedColumns)
      : publishedColumns
  if (datasets.some(({ columns = {} }) => Object.keys(columns).some(isMaskedName)))
    notes.push(MASKED_NAMES_NOTE)
  if (policy.path !== entry.path) notes.unshift(`It is the last match of ${entry.path}.`)
  return {
    file: { ...file, format: formatId, isStructureValid, published },
    run: {
      engine: DATA_FILE_ENGINE,
      measuredAt: now - (now % MINUTE),
      checks: [...structureChecks, ...testChecks],
      datasets,
      errors: [...createStaleErrors(delivery), ...checkZeroRows(measurement, datasets, context.policy)],
      notes
    },
    content: {
      snapshot,
      formatId,
      failingRowIds,
      rejectedRowIds,
      emptyRowCount,
      sourceStats,
      publishedFingerprint
    },
    onProgress
  }
}
