import { createHash } from 'node:crypto'
import { open } from 'node:fs/promises'
import validators from '../generated/manifest.cjs'
import type { Manifest } from '../model/manifest.ts'
import { readText } from '../util/files.ts'

export const getManifestPath = (publishPath: string): string => `${publishPath}.manifest.json`

export async function computeSha256(path: string): Promise<string> {
  const hash = createHash('sha256')
  const buffer = Buffer.allocUnsafe(2 ** 20)
  await using file = await open(path)
  for (let byteCount; (byteCount = (await file.read(buffer)).bytesRead) > 0;)
    hash.update(buffer.subarray(0, byteCount))
  return hash.digest('hex')
}

/** Returns undefined if the manifest is missing, invalid or of another schema version. */
export function readManifest(path: string): Manifest | undefined {
  try {
    const document: unknown = JSON.parse(readText(path))
    return validators.manifest(document) ? document : undefined
  } catch {
    return undefined
  }
}
