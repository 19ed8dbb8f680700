import type { Report } from '../../model/report.ts'
import { formatNumber } from '../../util/format.ts'
import { formatUnmappedFiles, selectChangeColumns } from '../changes.ts'
import {
  renderCollapsibleSection,
  renderIdentifier,
  renderOmittedCount,
  renderTable,
  renderTableRow,
  renderText,
  type SizeLimitedWriter
} from './writer.ts'

const MAX_EXPANDED_DATASETS = 8
const MAX_DATASETS = 50

export function renderChangesSection(report: Report, writer: SizeLimitedWriter): string[] {
  const unmappedFiles = writer.renderItems(formatUnmappedFiles(report), (text) => renderText(text, 'line'))
  const datasets = report.pull_request?.datasets ?? []
  if (datasets.length === 0) return unmappedFiles
  const visibleDatasets = datasets.slice(0, MAX_DATASETS)
  const columns = selectChangeColumns(visibleDatasets)
  const rows = writer.renderItems(visibleDatasets, (dataset) =>
    renderTableRow([
      renderIdentifier(dataset.name, 'cell'),
      ...columns.map((column) => renderText(column.formatCell(dataset), 'cell'))
    ])
  )
  const renderRows = (tableRows: string[]): string =>
    renderTable([{ title: 'Dataset' }, ...columns], tableRows)
  const collapsedRows = rows.slice(MAX_EXPANDED_DATASETS)
  const omittedCount = renderOmittedCount(datasets.length - rows.length)
  return [
    `### Changed datasets: ${formatNumber(datasets.length)}`,
    rows.length > 0 ? renderRows(rows.slice(0, MAX_EXPANDED_DATASETS)) : [],
    collapsedRows.length > 0
      ? renderCollapsibleSection(`${formatNumber(datasets.length - MAX_EXPANDED_DATASETS)} more`, [
          renderRows(collapsedRows),
          ...omittedCount
        ])
      : omittedCount,
    unmappedFiles
  ].flat()
}
