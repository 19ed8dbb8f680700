import { computeSha256 } from '../data-files/manifest.ts'
import type { ValidatedFile } from '../data-files/validate.ts'
import type { Manifest } from '../model/manifest.ts'
import { MANIFEST_VERSION } from '../model/stored-formats.ts'
import type { Report } from '../model/report.ts'
import type { PublishContext } from './context.ts'

export type ReadableFile = Required<ValidatedFile>

export const isReadableFile = (file: ValidatedFile): file is ReadableFile => file.content !== undefined

/** The manifest of an unpublished file is beside `path`, so that consumers of `publish` do not read it. */
export const getCandidateManifestPath = (path: string): string => `${path}.candidate.manifest.json`

type ManifestTable = Manifest['tables'][number] & Record<'rows_read' | 'quarantined' | 'dropped', number>

export function buildManifestTables({ file, run }: ValidatedFile): ManifestTable[] {
  return run.datasets.map(({ name, rows = 0, columns = {}, row_tests, layout, lines }) => {
    const rejectedCount = row_tests?.withheld ?? 0
    const quarantined = file.policy.quarantine ? rejectedCount : 0
    return {
      name,
      rows: rows - rejectedCount,
      rows_read: rows,
      quarantined,
      dropped: rejectedCount - quarantined,
      columns,
      layout,
      lines
    }
  })
}

/** `dataPath` is the file whose SHA-256 the manifest records. */
export async function serializeManifest(
  validatedFile: ReadableFile,
  dataPath: string,
  report: Report,
  { now, commit, run }: PublishContext
): Promise<string> {
  const skippedCheckIds = validatedFile.run.checks.flatMap(({ status, check_id }) =>
    status === 'skipped' ? check_id : []
  )
  const manifest: Manifest = {
    schema_version: MANIFEST_VERSION,
    format: validatedFile.content.formatId,
    sha256: await computeSha256(dataPath),
    verdict: report.verdict,
    checked_at: new Date(now).toISOString(),
    commit,
    run,
    override: report.override,
    skipped_tests: skippedCheckIds.length > 0 ? skippedCheckIds : undefined,
    tables: buildManifestTables(validatedFile)
  }
  return `${JSON.stringify(manifest, null, 2)}\n`
}
