import { resolve } from 'node:path'
import type { EngineRun, MeasuredFile } from '../model/evidence.ts'
import { applyMatchedPath } from '../model/file-patterns.ts'
import { type FilePolicy, hasOutputPath } from '../model/files.ts'
import { suspendYoungGenerationGrowth } from '../util/young-generation.ts'
import { describeStaleDelivery, findDelivery } from './find-delivery.ts'
import { createLateRun } from './late-files.ts'
import { buildMeasurement, testOpenFile } from './measure.ts'
import { QueryProcess } from './query-process/index.ts'
import { retestRemainingRows, type TestedFile } from './retest.ts'
import {
  buildValidatedFile,
  createFailedResult,
  type Delivery,
  openDelivery,
  type ValidatedFile,
  type ValidationContext
} from './validate.ts'

export { createTempDirectory } from './temp-directory.ts'

export interface DataFileResults {
  validatedFiles: ValidatedFile[]
  /** By path, the runs of the optional files that are missing or late. */
  lateRuns: Map<string, EngineRun>
}

function resolveDelivery(entry: FilePolicy, entryIndex: number, context: ValidationContext): Delivery {
  const { cwd, now, settings } = context
  const path = findDelivery(entry, context.policy.files ?? [], cwd)
  const policy = applyMatchedPath(entry, path ?? entry.path)
  // A file that is only checked, such as a lookup table in the repository, may be of any age.
  const hasAgeLimit = path !== undefined && (entry.publish !== undefined || path !== entry.path)
  const staleReason = hasAgeLimit
    ? describeStaleDelivery(resolve(cwd, path), settings.maxAge, now)
    : undefined
  return { entry, entryIndex, policy, isFound: path !== undefined, staleReason }
}

/** Opens all files before the first test runs, because a test can read the tables of another file. */
async function validateDeliveries(
  deliveries: Delivery[],
  context: ValidationContext
): Promise<ValidatedFile[]> {
  using resources = new DisposableStack()
  // Partitioning has the highest memory use. Other scans keep the larger heap, with which they are faster.
  if (deliveries.some(({ policy }) => hasOutputPath(policy))) resources.use(suspendYoungGenerationGrowth())
  const results = new Map<Delivery, ValidatedFile>()
  const testedFiles = new Map<Delivery, TestedFile>()
  for (const delivery of deliveries) {
    try {
      const file = await openDelivery(delivery, context)
      resources.use(file.tableSet)
      testedFiles.set(delivery, { file })
    } catch (error) {
      results.set(delivery, createFailedResult(delivery, error, context))
    }
  }
  const queryProcess = resources.use(new QueryProcess())
  const tableSets = [...testedFiles.values()].map(({ file }) => file.tableSet)
  for (const testedFile of testedFiles.values()) {
    const otherTableSets = tableSets.filter((tableSet) => tableSet !== testedFile.file.tableSet)
    try {
      testedFile.testResults = await testOpenFile({ ...testedFile.file, otherTableSets, queryProcess })
    } catch (error) {
      testedFile.error = error
    }
  }
  await retestRemainingRows([...testedFiles.values()], context.policy, queryProcess)
  for (const [delivery, { file, testResults, error }] of testedFiles) {
    const createFailure = (cause: unknown): ValidatedFile => createFailedResult(delivery, cause, context)
    results.set(
      delivery,
      testResults
        ? await buildValidatedFile(delivery, file, buildMeasurement(file, testResults), context).catch(
            createFailure
          )
        : createFailure(error)
    )
  }
  return deliveries.flatMap((delivery) => results.get(delivery) ?? [])
}

/** Validates the policy's `files`. `importedFiles` are those that an imported report has results for. */
export async function validateDataFiles(
  importedFiles: MeasuredFile[],
  context: ValidationContext
): Promise<DataFileResults> {
  const deliveries: Delivery[] = []
  const lateRuns = new Map<string, EngineRun>()
  for (const [entryIndex, entry] of (context.policy.files ?? []).entries()) {
    const delivery = resolveDelivery(entry, entryIndex, context)
    const { policy, isFound, staleReason } = delivery
    // If `path` is absent, use the results from an imported report, unless this run must write `publish` or `quarantine`.
    const isImported = !isFound && importedFiles.some((file) => file.policy.path === entry.path)
    if (isImported && !(context.canPublish && hasOutputPath(entry))) continue
    const lateReason = isFound ? staleReason : `No file was found at ${entry.path}`
    // A file that another job validated is not late: this job fails to publish it.
    if (entry.optional && lateReason && !isImported) {
      const location = context.policy.getLocation('files', String(entryIndex))
      lateRuns.set(policy.path, createLateRun(policy, lateReason, location))
    } else deliveries.push(delivery)
  }
  return { validatedFiles: await validateDeliveries(deliveries, context), lateRuns }
}
