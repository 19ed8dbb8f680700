import { existsSync, rmSync } from 'node:fs'
import { resolve } from 'node:path'
import { describeErrorCode } from '../data-files/errors.ts'
import type { ValidatedFile } from '../data-files/validate.ts'
import type { Report } from '../model/report.ts'
import type { PublishContext } from './context.ts'
import { writeRestrictedFile } from './file-access.ts'
import { getCandidateManifestPath, isReadableFile, serializeManifest } from './manifest.ts'

/** Writes the manifest on a no-go only. Returns the text to append to the note. */
async function writeCandidateManifest(
  validatedFile: ValidatedFile,
  report: Report,
  context: PublishContext
): Promise<string> {
  if (!isReadableFile(validatedFile) || report.verdict === 'go') return ''
  const manifestPath = getCandidateManifestPath(validatedFile.file.path)
  try {
    const text = await serializeManifest(validatedFile, validatedFile.content.snapshot.path, report, context)
    const absolutePath = resolve(context.cwd, manifestPath)
    // The producer of the data file can write to this directory, so an existing symbolic link must not be followed.
    rmSync(absolutePath, { force: true })
    await writeRestrictedFile(absolutePath, () => text, validatedFile.content.sourceStats)
    return ` The candidate's manifest is ${manifestPath}.`
  } catch (error) {
    return ` The candidate's manifest could not be written to ${manifestPath} (${describeErrorCode(error)}).`
  }
}

/** Returns a note for each file with `publish`, which gives `reason`, the destination's state and the candidate manifest. */
export async function reportUnpublishedFiles(
  files: ValidatedFile[],
  reason: string,
  report: Report,
  context: PublishContext
): Promise<string[]> {
  const notes: string[] = []
  for (const validatedFile of files) {
    const { path } = validatedFile.file
    const { publish } = validatedFile.file.policy
    if (!publish) continue
    const destinationState = existsSync(resolve(context.cwd, publish))
      ? `${publish} is unchanged`
      : `${publish} does not exist yet`
    const manifestText = await writeCandidateManifest(validatedFile, report, context)
    notes.push(`Not published: ${path}, because ${reason}. ${destinationState}.${manifestText}`)
  }
  return notes
}

export function removeCandidateManifest({ file }: ValidatedFile, cwd: string): void {
  try {
    rmSync(resolve(cwd, getCandidateManifestPath(file.path)))
  } catch {
    // The manifest does not exist, or its directory is read-only.
  }
}
