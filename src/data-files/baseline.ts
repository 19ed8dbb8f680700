import { existsSync, statSync } from 'node:fs'
import { resolve } from 'node:path'
import { getFlatTableName, isFlatFormat } from '../model/data-format.ts'
import type { PublishedBaseline } from '../model/evidence.ts'
import { expandFilename, FILENAME_PLACEHOLDER } from '../model/file-patterns.ts'
import type { FilePolicy } from '../model/files.ts'
import { TEST_TYPES } from '../model/file-schema.ts'
import type { Manifest } from '../model/manifest.ts'
import { isDominantCount } from './column-types.ts'
import { listMatchingFiles } from './find-delivery.ts'
import { computeSha256, getManifestPath, readManifest } from './manifest.ts'
import { measureFile, type ScanOptions } from './measure.ts'
import { createSnapshot } from './snapshot.ts'

/**
 * Version 1.0 stored no types or layout for a CSV file. The published file shows those of its source, unless so many
 * rows were rejected that a type can differ.
 */
const needsMeasurement = ({ format, tables }: Manifest): boolean =>
  format === 'csv' &&
  tables.some(({ layout, rows = 0, rows_read }) => !layout && isDominantCount(rows, rows_read ?? rows))

/** Skips the tests, but keeps them in `policy`: header detection uses their column names. */
async function measurePublishedFile(
  path: string,
  policy: FilePolicy,
  options: ScanOptions
): Promise<PublishedBaseline | undefined> {
  try {
    const snapshot = createSnapshot(path, policy, {
      needsCopy: false,
      createTempPath: options.createTempPath
    })
    const { isStructureValid, datasets } = await measureFile(snapshot, {
      ...options,
      skipTags: [...TEST_TYPES]
    })
    return isStructureValid ? { time: Math.floor(statSync(path).mtimeMs), tables: datasets } : undefined
  } catch {
    // A corrupt published file must not prevent a valid one from replacing it.
    return undefined
  }
}

/**
 * Returns the path of the current published version. If `entry.publish` contains `{filename}`, each delivery has its
 * own path, and the last by name is current. `policy` is `entry` for this delivery.
 */
export function findPublishedPath(entry: FilePolicy, policy: FilePolicy, cwd: string): string | undefined {
  if (!entry.publish?.includes(FILENAME_PLACEHOLDER) || entry.path === policy.path) return policy.publish
  const manifestPaths = listMatchingFiles(getManifestPath(expandFilename(entry.publish, entry.path)), cwd)
  // Another feed can publish to the same directory.
  const manifestPath = manifestPaths.findLast((path) => {
    const manifest = readManifest(resolve(cwd, path))
    return (
      manifest?.verdict === 'go' &&
      (!isFlatFormat(manifest.format) || manifest.tables[0]?.name === getFlatTableName(policy))
    )
  })
  return manifestPath?.slice(0, -getManifestPath('').length) ?? policy.publish
}

/**
 * Loads the drift baseline from the file at `policy.publish`. Its manifest is used if it is complete and the SHA-256
 * matches, or if the file is missing or unreadable. Otherwise the file is measured.
 */
export async function loadPublishedBaseline(
  policy: FilePolicy,
  cwd: string,
  options: ScanOptions
): Promise<{ published?: PublishedBaseline; notes?: string[] }> {
  const { publish } = policy
  if (!publish) return {}
  const path = resolve(cwd, publish)
  const manifest = readManifest(getManifestPath(path))
  const manifestBaseline = manifest && { time: Date.parse(manifest.checked_at) || 0, tables: manifest.tables }
  if (!existsSync(path)) return { published: manifestBaseline }
  options.onProgress(`comparing with ${publish}`)
  const isManifestCurrent = manifest && manifest.sha256 === (await computeSha256(path).catch(() => undefined))
  if (isManifestCurrent && !needsMeasurement(manifest)) return { published: manifestBaseline }
  const published = await measurePublishedFile(path, { ...policy, path: publish }, options)
  if (isManifestCurrent && manifestBaseline)
    return { published: { ...manifestBaseline, tables: published?.tables ?? manifest.tables } }
  if (published)
    return { published, notes: [`No manifest matches ${publish}, so that file was measured again.`] }
  const fallback = manifestBaseline ? 'its last manifest' : 'the history, if there is one'
  return {
    published: manifestBaseline,
    notes: [`${publish} is corrupt or unreadable, so the drift baseline is ${fallback}.`]
  }
}
