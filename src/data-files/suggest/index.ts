import { resolve } from 'node:path'
import { isFlatFormat } from '../../model/data-format.ts'
import type { FilePolicy, FileTest } from '../../model/files.ts'
import { DataFileError } from '../errors.ts'
import { type FileMeasurement, measureFile, openFile, type ScanOptions } from '../measure.ts'
import { createSnapshot } from '../snapshot.ts'
import { createTempDirectory } from '../temp-directory.ts'
import { profileTable, type TableProfile } from './profile.ts'
import { proposeKeys, proposeValueTests } from './propose-tests.ts'

export interface FileSuggestion {
  entry: FilePolicy
  /** Why proposed tests were omitted, if they could not run. */
  notes: string[]
}

function assertValidStructure({ isStructureValid, structureChecks }: FileMeasurement): void {
  const failure = structureChecks.find(({ status, severity }) => status === 'fail' && severity === 'error')
  if (!isStructureValid) throw new DataFileError(failure?.message)
}

async function buildSuggestion(
  entry: FilePolicy,
  cwd: string,
  options: ScanOptions
): Promise<FileSuggestion> {
  const snapshot = createSnapshot(resolve(cwd, entry.path), entry, { ...options, needsCopy: false })
  const runTests = (tests: FileTest[]): Promise<FileMeasurement> =>
    measureFile({ ...snapshot, policy: { ...entry, tests } }, options)
  assertValidStructure(await runTests([]))
  const file = await openFile(snapshot, options)
  using tableSet = file.tableSet
  if (tableSet.tables.some(({ mayLackHeader }) => mayLackHeader))
    throw new DataFileError(
      'The first row appears to be data. Set "header" under "csv" in its entry in the policy'
    )
  const profiles: TableProfile[] = []
  for (const table of tableSet.tables) profiles.push(await profileTable(table, isFlatFormat(file.formatId)))
  const nonEmptyProfiles = profiles.filter(({ rowCount }) => rowCount > 0)
  if (nonEmptyProfiles.length === 0) throw new DataFileError('The file has no rows. Use a typical delivery')

  const assignTable = ({ type, ...keys }: FileTest, { table }: TableProfile): FileTest =>
    profiles.length > 1 ? { type, table: table.name, ...keys } : { type, ...keys }
  const proposedTests = nonEmptyProfiles.flatMap((profile) => {
    const keys = proposeKeys(profile)
    const keyTests = keys.map((columns): FileTest => ({ type: 'unique', columns }))
    return [...keyTests, ...proposeValueTests(profile, keys[0] ?? [], options.now)].map((test) =>
      assignTable(test, profile)
    )
  })
  // The tests are run, because a key is unique only in the sample, and a typed column may have invalid cells.
  const measurement = await runTests(proposedTests)
  assertValidStructure(measurement)
  const passingTests = proposedTests.filter((_, index) => measurement.testChecks[index]?.status === 'pass')
  const isRedundantKey = (test: FileTest): boolean =>
    test.type === 'unique' &&
    test !== passingTests.find(({ type, table }) => type === 'unique' && table === test.table)
  return {
    entry: { ...entry, tests: passingTests.filter((test) => !isRedundantKey(test)) },
    notes: measurement.testChecks.flatMap(({ status, kind, name, subject, message }) =>
      status === 'pass' || kind === 'uniqueness' ? [] : `Omitted ${name} on ${subject}: ${message}.`
    )
  }
}

/** Profiles the file at `entry.path`, and returns `entry` with tests that the file passes. */
export async function suggestFileEntry(entry: FilePolicy, cwd: string, now: number): Promise<FileSuggestion> {
  const { createTempPath, remove } = createTempDirectory()
  try {
    const onProgress = (): void => undefined
    return await buildSuggestion(entry, cwd, {
      now,
      skipTags: [],
      showValues: false,
      createTempPath,
      onProgress
    })
  } finally {
    remove()
  }
}
