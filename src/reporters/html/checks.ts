import type { Check } from '../../model/check.ts'
import type { Report, ReportCategory } from '../../model/report.ts'
import { formatNumber } from '../../util/format.ts'
import { buildTableRows, countRowChecks } from '../error-groups.ts'
import { selectColumns, formatOmittedCount } from '../view.ts'
import { buildEntryTable, CATEGORIES } from './entries.ts'
import { renderJsonScript, html, type Markup, renderWithCollapsedOverflow } from './markup.ts'

const MAX_STATIC_ROWS = 5000
const MAX_EXPANDED_ROWS = 50

function renderStaticTable(title: string, checks: Check[]): Markup {
  const columns = selectColumns(checks)
  const rows = buildTableRows(checks).slice(0, MAX_STATIC_ROWS)
  const omittedCount = checks.length - countRowChecks(rows)
  const renderTable = (tableRows: typeof rows): Markup =>
    html`<div class="card">
      <table>
        <thead>
          <tr>
            ${columns.map(({ title }) => html`<th>${title}</th>`)}
          </tr>
        </thead>
        <tbody>
          ${tableRows.map(
            ({ check }) =>
              html`<tr>
                ${columns.map((column) => html`<td>${column.formatCell(check)}</td>`)}
              </tr>`
          )}
        </tbody>
      </table>
    </div>`
  return html`<h3>${title}: ${formatNumber(checks.length)}</h3>
    ${rows.length > 0 && renderWithCollapsedOverflow(rows, MAX_EXPANDED_ROWS, renderTable)}
    ${omittedCount > 0 && html`<p>${formatOmittedCount(omittedCount)}</p>`}`
}

const renderCategoryOption = (
  value: number | '',
  category: string,
  label: string,
  singularLabel: string,
  checkCount: number
): Markup =>
  html`<label class="chip ${category}">
    <input
      type="radio"
      name="category"
      value="${value}"
      data-category="${category}"
      data-label="${singularLabel}"
    />
    ${label} <b>${formatNumber(checkCount)}</b>
  </label>`

const renderFilterSelect = (name: string, label: string): Markup =>
  html`<select name="${name}" aria-label="${label}">
    <option value="">Any ${name}</option>
  </select>`

/**
 * Renders the failing checks as static tables, which the page script replaces with a searchable list of all
 * checks.
 */
export function renderChecksSection(report: Report, filesUrl: string | undefined): Markup {
  const entries = buildEntryTable(report, filesUrl)
  const isShown = (category: ReportCategory): boolean =>
    category === 'blockers' || report[category].length > 0
  return html`<section id="checks">
    <h2>Checks</h2>
    <div id="plain">
      ${CATEGORIES.slice(0, 4).map(([category, , title]) => isShown(category) && renderStaticTable(title, report[category]))}
      <p class="quiet">Search and the list of every check need JavaScript.</p>
    </div>
    <div id="explorer" hidden>
      <form id="filters" role="search" autocomplete="off">
        <div class="chips" role="radiogroup" aria-label="Status">
          ${renderCategoryOption('', 'all', 'All', '', entries.rows.length)}
          ${CATEGORIES.map(
            ([category, singularLabel, title], index) =>
              isShown(category) &&
              renderCategoryOption(index, category, title, singularLabel, report[category].length)
          )}
        </div>
        <input type="search" name="search" aria-label="Search" placeholder="Search (press /)" />
        ${[renderFilterSelect('engine', 'Engine'), renderFilterSelect('dataset', 'Dataset'), renderFilterSelect('owner', 'Owner')]}
        <button type="button" id="clear">Clear</button>
      </form>
      <div class="card">
        <table id="list">
          <thead>
            <tr>
              <th>Status</th>
              <th>Engine</th>
              <th>Subject</th>
              <th>Check</th>
              <th class="number">Failures</th>
              <th>Owner</th>
              <th>Why</th>
            </tr>
          </thead>
          <tbody id="rows"></tbody>
        </table>
      </div>
      <p class="paging">
        <span id="showing" role="status"></span> <button type="button" id="more">Show more</button>
      </p>
    </div>
    ${renderJsonScript('entries', entries)}
  </section>`
}
