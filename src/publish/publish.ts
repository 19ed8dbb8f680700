import { existsSync, realpathSync } from 'node:fs'
import { resolve } from 'node:path'
import { DataFileError, describeErrorCode } from '../data-files/errors.ts'
import { getManifestPath } from '../data-files/manifest.ts'
import { partitionFile } from '../data-files/partition.ts'
import { getFileFingerprint } from '../data-files/snapshot.ts'
import type { ValidatedFile } from '../data-files/validate.ts'
import { createEvidenceBlocker } from '../evaluation/finding.ts'
import { hasOutputPath } from '../model/files.ts'
import type { Report } from '../model/report.ts'
import { formatCount, formatNumber } from '../util/format.ts'
import { toDisplayPath } from '../util/paths.ts'
import type { PublishContext, PublishResult } from './context.ts'
import { buildManifestTables, isReadableFile, type ReadableFile, serializeManifest } from './manifest.ts'
import { rotateQuarantineFile } from './quarantine.ts'
import {
  renameStagedFile,
  removeStagedFile,
  type OutputContent,
  type StagedFile,
  stageFile
} from './staging.ts'
import { removeCandidateManifest, reportUnpublishedFiles } from './unpublished.ts'

interface OutputFile {
  role: 'quarantine' | 'data' | 'manifest'
  /** As written in the policy, relative to `cwd`. */
  path: string
  source: ReadableFile
  content: OutputContent
}

/** Returns the outputs in rename order. The quarantine is first, so that a killed run loses no row. */
async function prepareOutputFiles(
  source: ValidatedFile,
  report: Report,
  context: PublishContext
): Promise<OutputFile[]> {
  const { path } = source.file
  const { publish, quarantine } = source.file.policy
  if (!isReadableFile(source)) throw new DataFileError(`${path} is unreadable. Correct it`)
  const { keptPath, rejectedPath } = await partitionFile(
    source.content,
    source.run.datasets,
    context.createTempPath
  )
  const outputs: OutputFile[] = []
  if (quarantine && rejectedPath)
    outputs.push({ role: 'quarantine', path: quarantine, source, content: { sourcePath: rejectedPath } })
  if (!publish) return outputs
  const text = await serializeManifest(source, keptPath, report, context)
  return outputs.concat(
    { role: 'data', path: publish, source, content: { sourcePath: keptPath } },
    { role: 'manifest', path: getManifestPath(publish), source, content: { text } }
  )
}

/** `usedPaths` has the real paths of all validated files and of the preceding outputs. Adds `targetPath` to it. */
function prepareDestination(
  { role, source }: OutputFile,
  { targetPath }: StagedFile,
  usedPaths: Set<string>
): void {
  if (usedPaths.has(targetPath))
    throw new DataFileError(
      'the output path resolves to the same file as another path in "files". Use a distinct path'
    )
  usedPaths.add(targetPath)
  const { snapshot, publishedFingerprint } = source.content
  if (role === 'data' && getFileFingerprint(targetPath) !== publishedFingerprint)
    throw new DataFileError('another process modified it during this run. Prevent concurrent writes')
  if (role !== 'manifest') snapshot.format.journal?.clearDestination(targetPath)
}

function summarizeRowCounts(source: ReadableFile): string {
  const { path } = source.file
  const { publish, quarantine } = source.file.policy
  const sumField = (field: 'rows' | 'rows_read' | 'quarantined' | 'dropped'): number =>
    buildManifestTables(source).reduce((sum, table) => sum + table[field], 0)
  const counts = [
    `${formatNumber(sumField('rows'))} ${publish ? 'published' : 'kept'}`,
    sumField('quarantined') > 0
      ? `${formatNumber(sumField('quarantined'))} quarantined in ${quarantine}`
      : [],
    sumField('dropped') > 0 ? `${formatNumber(sumField('dropped'))} dropped` : []
  ]
  const { emptyRowCount } = source.content
  const emptyRowText =
    publish && emptyRowCount ? ` Omitted ${formatCount(emptyRowCount, 'line')} with only separators.` : ''
  const summary = `Of ${formatCount(sumField('rows_read'), 'row')}, ${counts.flat().join(', ')}.${emptyRowText}`
  return publish ? `Published: ${path} as ${publish}. ${summary}` : `${path}: ${summary}`
}

function formatWriteError(error: unknown): string {
  const causeAndFix =
    error instanceof DataFileError
      ? error.message
      : `${describeErrorCode(error)}. Check the disk space and permissions of its directory and of the temporary directory`
  return `The file could not be written: ${causeAndFix}, and run the gate again.`
}

/** Stages every output before the first rename, so that a full disk or a missing permission replaces no file. */
export async function writeOutputFiles(
  allFiles: ValidatedFile[],
  report: Report,
  context: PublishContext
): Promise<PublishResult> {
  const { cwd } = context
  const files = allFiles.filter(({ file }) => hasOutputPath(file.policy))
  const stagedFiles = new Map<OutputFile, StagedFile>()
  const pendingFiles = new Set(files)
  const notes: string[] = []
  let currentPath = ''
  try {
    for (const source of files) {
      source.onProgress('publishing')
      currentPath = source.file.policy.publish ?? source.file.policy.quarantine ?? ''
      for (const output of await prepareOutputFiles(source, report, context)) {
        currentPath = output.path
        stagedFiles.set(
          output,
          await stageFile(
            resolve(cwd, output.path),
            output.content,
            output.source.content.sourceStats,
            output.role !== 'quarantine'
          )
        )
      }
    }
    const inputPaths = allFiles.map(({ file }) => resolve(cwd, file.path)).filter(existsSync)
    const usedPaths = new Set(inputPaths.map((path) => realpathSync(path)))
    for (const [output, stagedFile] of stagedFiles) {
      currentPath = output.path
      prepareDestination(output, stagedFile, usedPaths)
    }
    const rotateQuarantine = async (path: string, targetPath: string, stagedPath?: string): Promise<void> => {
      const rotatedPath = await rotateQuarantineFile(targetPath, stagedPath)
      if (rotatedPath)
        notes.push(`The rows that were in ${path} are now in ${toDisplayPath(rotatedPath, cwd)}.`)
    }
    // The quarantine of an earlier run is renamed even if this run rejects no row.
    for (const path of files.flatMap(({ file }) => file.policy.quarantine ?? [])) {
      currentPath = path
      const targetPath = existsSync(resolve(cwd, path)) && realpathSync(resolve(cwd, path))
      if (targetPath && !usedPaths.has(targetPath)) await rotateQuarantine(path, targetPath)
    }
    for (const [{ role, path, source }, stagedFile] of stagedFiles) {
      currentPath = path
      if (role === 'quarantine') await rotateQuarantine(path, stagedFile.targetPath, stagedFile.stagedPath)
      renameStagedFile(stagedFile)
      if (role === 'data' || !source.file.policy.publish) {
        pendingFiles.delete(source)
        notes.push(summarizeRowCounts(source))
      }
    }
  } catch (error) {
    stagedFiles.forEach(removeStagedFile)
    const noGoReport: Report = { ...report, verdict: 'no-go' }
    return {
      blockers: [
        createEvidenceBlocker(currentPath, { code: 'not published', message: formatWriteError(error) })
      ],
      notes: notes.concat(
        await reportUnpublishedFiles([...pendingFiles], 'publishing failed', noGoReport, context)
      )
    }
  }
  for (const source of files) removeCandidateManifest(source, cwd)
  return { notes, blockers: [] }
}
