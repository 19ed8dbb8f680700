import type { TextSource } from '../util/files.ts'
import type { Report } from './report.ts'

/** A reporter ignores the options that do not apply to its format. */
export interface RenderOptions {
  /** URL of the CI run that holds the full report. */
  runUrl?: string
  /** Base URL of the repository's files at the commit under test. */
  filesUrl?: string
  /** Size limit of the output in UTF-8 bytes. */
  maxBytes?: number
}

/** Serializes a report in one file format. Each reporter is registered in reporters/registry.ts. */
export interface Reporter {
  /** Also the name of the CLI flag that takes the output path. */
  format: string
  renderReport(report: Report, options: RenderOptions): Promise<TextSource>
}
