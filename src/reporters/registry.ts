import type { Report } from '../model/report.ts'
import type { RenderOptions, Reporter } from '../model/reporter.ts'
import { renderJson } from './json.ts'

/** Each large renderer is imported on first use, so a run loads only the formats that it writes. */
const REPORTERS = [
  {
    format: 'json',
    renderReport: (report) => Promise.resolve(renderJson(report))
  },
  {
    format: 'markdown',
    renderReport: async (report, options) =>
      (await import('./markdown/index.ts')).renderMarkdown(report, options)
  },
  {
    format: 'html',
    renderReport: async (report, options) => (await import('./html/index.ts')).renderHtml(report, options)
  },
  {
    format: 'junit',
    renderReport: async (report) => (await import('./junit.ts')).renderJunit(report)
  }
] as const satisfies Reporter[]

type RegisteredReporter = (typeof REPORTERS)[number]

export type ReportFormat = RegisteredReporter['format']

/** A string, or chunks for a format that is streamed. */
type RenderResult<Format> = ReturnType<Extract<RegisteredReporter, { format: Format }>['renderReport']>

export const REPORT_FORMATS: ReportFormat[] = REPORTERS.map(({ format }) => format)

export function renderReport<Format extends ReportFormat>(
  format: Format,
  report: Report,
  options: RenderOptions = {}
): RenderResult<Format> {
  const reporter = REPORTERS[REPORT_FORMATS.indexOf(format)] as Reporter
  return reporter.renderReport(report, options) as RenderResult<Format>
}
