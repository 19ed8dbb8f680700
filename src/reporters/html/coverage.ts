import type { Check } from '../../model/check.ts'
import { getCoveredKind, BASIC_KINDS } from '../../model/basic-kinds.ts'
import { getCheckDatasetKey, getDatasetKey } from '../../model/dataset.ts'
import type { Report } from '../../model/report.ts'
import { compareText, formatCount, formatNumber } from '../../util/format.ts'
import { memoizeByKey } from '../../util/memoize.ts'
import { getAllChecks } from './entries.ts'
import { html, type Markup, renderWithCollapsedOverflow } from './markup.ts'

const MAX_EXPANDED_ROWS = 15

type CoverageStatus = 'passes' | 'fails' | 'did not run' | 'none'

const STATUS_CLASSES: Record<CoverageStatus, string> = {
  passes: 'passed',
  fails: 'blockers',
  'did not run': 'gap',
  none: 'gap'
}

function getCoverageStatus(checks: Check[] = []): CoverageStatus {
  if (checks.some(({ status }) => status === 'fail' || status === 'warn')) return 'fails'
  if (checks.some(({ status }) => status === 'pass')) return 'passes'
  return checks.length > 0 ? 'did not run' : 'none'
}

interface Coverage {
  name: string
  rows?: number
  checks: number
  statuses: CoverageStatus[]
  missingKindCount: number
}

function computeCoverage(report: Report): Coverage[] {
  const checksByDataset = Map.groupBy(getAllChecks(report), getCheckDatasetKey)
  const measurementsByDataset = Map.groupBy(report.datasets, ({ name }) => getDatasetKey(name))
  return [...new Set([...checksByDataset.keys(), ...measurementsByDataset.keys()])]
    .filter(Boolean)
    .map((key) => {
      const [checks = [], measurements = []] = [checksByDataset.get(key), measurementsByDataset.get(key)]
      const byKind = Map.groupBy(checks, getCoveredKind)
      const statuses = BASIC_KINDS.map((kind) => getCoverageStatus(byKind.get(kind)))
      return {
        name: checks[0]?.dataset ?? measurements[0]?.name ?? key,
        rows: measurements.find(({ rows }) => rows !== undefined)?.rows,
        checks: checks.length,
        statuses,
        missingKindCount: statuses.filter((status) => status === 'none' || status === 'did not run').length
      }
    })
    .sort((a, b) => b.missingKindCount - a.missingKindCount || compareText(a.name, b.name))
}

const renderStatusCell = memoizeByKey(
  (status: CoverageStatus) => html`<td><span class="mark ${STATUS_CLASSES[status]}">${status}</span></td>`
)

const renderCoverageRow = ({ name, rows, checks, statuses }: Coverage): Markup =>
  html`<tr>
    <th scope="row" class="name">
      ${checks > 0 ? html`<a href="#checks" data-dataset="${getDatasetKey(name)}">${name}</a>` : name}
    </th>
    <td class="number">${rows !== undefined && formatNumber(rows)}</td>
    <td class="number">${formatNumber(checks)}</td>
    ${statuses.map(renderStatusCell)}
  </tr>`

const renderCoverageTable = (datasets: Coverage[]): Markup =>
  html`<div class="card">
    <table>
      <thead>
        <tr>
          <th>Dataset</th>
          <th class="number">Rows</th>
          <th class="number">Checks</th>
          ${BASIC_KINDS.map((kind) => html`<th>${kind}</th>`)}
        </tr>
      </thead>
      <tbody>
        ${datasets.map(renderCoverageRow)}
      </tbody>
    </table>
  </div>`

export function renderCoverageSection(report: Report): Markup | false {
  const datasets = computeCoverage(report)
  const incompleteCount = datasets.filter(({ missingKindCount }) => missingKindCount > 0).length
  return (
    datasets.length > 0 &&
    html`<section id="coverage">
      <h2>The four basic checks</h2>
      <p class="quiet">
        ${
          incompleteCount === 0
            ? 'Every dataset in this run has all four.'
            : `${formatNumber(incompleteCount)} of ${formatCount(datasets.length, 'dataset')} ${incompleteCount === 1 ? 'lacks' : 'lack'} at least one. Datasets that lack the most are listed first.`
        }
      </p>
      ${renderWithCollapsedOverflow(datasets, MAX_EXPANDED_ROWS, renderCoverageTable)}
    </section>`
  )
}
