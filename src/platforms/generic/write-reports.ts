import { mkdirSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import type { Runtime, StandardStreams } from '../../model/platform.ts'
import type { Report } from '../../model/report.ts'
import { ConfigError } from '../../model/settings.ts'
import { renderReport, REPORT_FORMATS, type ReportFormat } from '../../reporters/registry.ts'
import { renderTerminal } from '../../reporters/terminal.ts'
import { getErrorCode } from '../../util/errors.ts'
import { getTextChunks, type TextSource, writeText } from '../../util/files.ts'

export const STDOUT_PATH = '-'

function writeReportFile(path: string, text: TextSource, cwd: string): void {
  const absolutePath = resolve(cwd, path)
  try {
    mkdirSync(dirname(absolutePath), { recursive: true })
    writeText(absolutePath, text)
  } catch (error) {
    throw new ConfigError(
      `The report cannot be written to ${path} (${getErrorCode(error)}). Pass a writable path.`
    )
  }
}

/** Writes the table and each format in `outputPaths`. If a format uses `stdout`, the table is written to `stderr`. */
export async function writeReports(
  report: Report,
  outputPaths: Partial<Record<ReportFormat, string>>,
  { cwd, env, stdout, stderr }: Runtime & StandardStreams
): Promise<void> {
  const terminal = REPORT_FORMATS.some((format) => outputPaths[format] === STDOUT_PATH) ? stderr : stdout
  const colour = terminal.isTTY && !env.NO_COLOR && terminal.hasColors?.()
  terminal.write(renderTerminal(report, { colour, width: terminal.columns || undefined }))

  for (const format of REPORT_FORMATS) {
    const path = outputPaths[format]
    if (!path) continue
    const text = await renderReport(format, report)
    if (path === STDOUT_PATH) for (const chunk of getTextChunks(text)) stdout.write(chunk)
    else writeReportFile(path, text, cwd)
  }
}
