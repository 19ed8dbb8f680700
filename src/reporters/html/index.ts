import assets from '../../generated/html.cjs'
import type { Report } from '../../model/report.ts'
import type { RenderOptions } from '../../model/reporter.ts'
import { formatCount } from '../../util/format.ts'
import {
  getReviewWarnings,
  describeSource,
  formatFixedChecks,
  formatHeadline,
  getGeneralNotes,
  getShortCommit,
  formatCategoryCounts
} from '../view.ts'
import { renderChartsSection } from './charts.ts'
import { renderChecksSection } from './checks.ts'
import { renderCoverageSection } from './coverage.ts'
import { html, Markup, renderWithCollapsedOverflow } from './markup.ts'
import { formatExpectedChangesBlock, formatExpectedChangesHint } from '../expected-changes.ts'
import { formatChangeLines } from '../changes.ts'

const MAX_EXPANDED_ITEMS = 10

/** Allows only the embedded script and style, and forbids requests and dynamically created markup. */
const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  `script-src '${assets.scriptHash}'`,
  `style-src '${assets.styleHash}'`,
  // Allows the empty icon, which stops the browser from requesting a favicon.
  'img-src data:',
  "base-uri 'none'",
  "form-action 'none'",
  "require-trusted-types-for 'script'"
].join('; ')

const renderListSection = (id: string, title: string, items: Markup[]): Markup | false =>
  items.length > 0 &&
  html`<section id="${id}">
    <h2>${title}</h2>
    ${renderWithCollapsedOverflow(
      items,
      MAX_EXPANDED_ITEMS,
      (listItems) =>
        html`<ul>
          ${listItems.map((item) => html`<li>${item}</li>`)}
        </ul>`
    )}
  </section>`

function renderExpectedChangesSection(report: Report): Markup | false {
  const [key, ...entries] = formatExpectedChangesBlock(report.blockers)
  // The template removes indentation, which YAML needs.
  const lineBreak = new Markup('\n  ')
  return (
    key !== undefined &&
    html`<section id="expected-changes">
      <h2>Expected changes</h2>
      <p>${formatExpectedChangesHint(report)}</p>
      <pre class="card">${[key, entries.map((entry) => [lineBreak, entry])]}</pre>
    </section>`
  )
}

export function renderHtml(report: Report, { runUrl, filesUrl }: RenderOptions = {}): string {
  const notes = [...formatFixedChecks(report), ...getGeneralNotes(report)].map((note) => html`${note}`)
  const changes = formatChangeLines(report).map((line) => html`${line}`)
  const files = report.sources.map(
    (source) =>
      html`<span class="name">${source.file}</span> <span class="quiet">${describeSource(source)}</span>`
  )
  const sections = [
    ['checks', 'Checks', renderChecksSection(report, filesUrl)],
    ['expected-changes', 'Expected changes', renderExpectedChangesSection(report)],
    ['changes', 'Changes', renderListSection('changes', 'Changes', changes)],
    ['notes', 'Notes', renderListSection('notes', 'Notes', notes)],
    ['row-counts', 'Row counts', renderChartsSection(report)],
    ['coverage', 'Basic checks', renderCoverageSection(report)],
    ['files', 'Files', renderListSection('files', 'Files', files)]
  ] as const
  const commit = getShortCommit(report)
  const summary = [
    formatCount(report.blocker_count, 'blocker'),
    formatCount(report.warning_count, 'warning'),
    ...formatCategoryCounts(report),
    ...(commit ? [`commit ${commit}`] : [])
  ]
  const page = html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content="${CONTENT_SECURITY_POLICY}" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta name="referrer" content="no-referrer" />
        <title>${formatHeadline(report)}</title>
        <link rel="icon" href="data:," />
        ${new Markup(`<style>${assets.style}</style>`)}
      </head>
      <body>
        <header class="${report.verdict === 'go' ? 'passed' : 'blockers'}">
          <h1>${formatHeadline(report)}</h1>
          <p>${summary.join(' · ')}</p>
          <nav aria-label="Sections">
            ${sections.map(([id, title, section]) => section && html`<a href="#${id}">${title}</a>`)}
            ${runUrl && html`<a href="${runUrl}">Workflow run</a>`}
          </nav>
        </header>
        <main>
          ${getReviewWarnings(report).map((alert) => html`<p class="alert warnings">${alert}</p>`)}
          ${sections.map(([, , section]) => section)}
        </main>
        ${new Markup(`<script type="module">${assets.script}</script>`)}
      </body>
    </html>`
  return `${page.source}\n`
}
