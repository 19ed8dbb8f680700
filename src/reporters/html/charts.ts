import type { Report, RowTrend } from '../../model/report.ts'
import { formatCount, formatNumber } from '../../util/format.ts'
import { sortTrendsByLevel, describeBand, getTrendLevel } from '../details.ts'
import { html, type Markup, renderWithCollapsedOverflow } from './markup.ts'

const MAX_EXPANDED_CHARTS = 9
const [WIDTH, HEIGHT] = [360, 140]
const [LEFT, RIGHT, TOP, BOTTOM] = [8, WIDTH - 8, 18, HEIGHT - 20]
/**
 * A limit above this multiple of the largest row count is left off the scale, because it would flatten the
 * line.
 */
const MAX_LIMIT_RATIO = 3

const LEVEL_STYLES = {
  outside: ['blockers', 'outside its limits'],
  warning: ['warnings', 'past its warning level'],
  within: ['passed', 'within its limits'],
  unlimited: ['skipped', 'no limits']
} as const

const roundToTenths = (value: number): number => Math.round(value * 10) / 10

/** Runs are evenly spaced. The y axis starts at zero, so heights are proportional to the row counts. */
function renderChart({ points, band, warn_band }: RowTrend, className: string, description: string): Markup {
  const maxRowCount = Math.max(1, ...points.map(({ rows }) => rows))
  const limits = [band, warn_band].flatMap((range) => [range?.min ?? 0, range?.max ?? 0])
  const axisMax = Math.max(
    maxRowCount,
    band?.min ?? 0,
    ...limits.filter((limit) => limit <= maxRowCount * MAX_LIMIT_RATIO)
  )
  const getX = (index: number): number =>
    roundToTenths(RIGHT - ((points.length - 1 - index) / Math.max(1, points.length - 1)) * (RIGHT - LEFT))
  const getY = (rows: number): number =>
    roundToTenths(Math.max(TOP, BOTTOM - (rows / axisMax) * (BOTTOM - TOP)))
  const renderBand = (
    name: string,
    { min = 0, max = Infinity }: NonNullable<RowTrend['band']>
  ): Markup | false =>
    min <= max &&
    html`<rect
      class="${name}"
      x="0"
      y="${getY(max)}"
      width="${WIDTH}"
      height="${roundToTenths(Math.max(1, getY(min) - getY(max)))}"
    />`
  const passingRange = {
    min: Math.max(band?.min ?? 0, warn_band?.min ?? 0),
    max: Math.min(band?.max ?? Infinity, warn_band?.max ?? Infinity)
  }
  const markers = points.map(({ time, rows }, index) => {
    const isCurrentRun = index === points.length - 1
    return html`<circle
      class="${isCurrentRun ? `now ${className}` : 'then'}"
      cx="${getX(index)}"
      cy="${getY(rows)}"
      r="${isCurrentRun ? 5 : 2.5}"
    >
      <title>${time.slice(0, 10)} ${time.slice(11, 16)} UTC: ${formatCount(rows, 'row')}</title>
    </circle>`
  })
  return html`<svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="${description}">
    ${warn_band && renderBand('warns', band ?? {})}
    ${(band ?? warn_band) && renderBand('allowed', passingRange)}
    <path class="axis" d="M0 ${TOP}H${WIDTH}M0 ${BOTTOM}H${WIDTH}" />
    <polyline points="${points.map(({ rows }, index) => `${getX(index)},${getY(rows)}`).join(' ')}" />
    ${markers}
    <text x="0" y="${TOP - 6}">${formatNumber(axisMax)}</text>
    <text x="0" y="${HEIGHT - 4}">${points.length > 1 && points[0]?.time.slice(0, 10)}</text>
    <text x="${WIDTH}" y="${HEIGHT - 4}" text-anchor="end">this run</text>
  </svg>`
}

function renderFigure(trend: RowTrend): Markup {
  const { dataset, points, band, warn_band } = trend
  const [className, levelLabel] = LEVEL_STYLES[getTrendLevel(trend)]
  const rows = formatCount(points.at(-1)?.rows ?? 0, 'row')
  return html`<figure class="card">
    <figcaption>
      <span class="name">${dataset}</span>
      <b>${rows}</b>
      <span class="mark ${className}">${levelLabel}</span>
    </figcaption>
    ${renderChart(trend, className, `${dataset}: ${rows}, ${levelLabel}`)}
    <p class="quiet">
      ${band && html`<span>Allowed: ${describeBand(band)}</span>`}
      ${warn_band && html`<span>No warning: ${describeBand(warn_band)}</span>`}
    </p>
  </figure>`
}

export const renderChartsSection = ({ trends = [] }: Report): Markup | false =>
  trends.length > 0 &&
  html`<section id="row-counts">
    <h2>Row counts</h2>
    <p class="quiet">
      Accepted runs, then this one, on a scale from zero. The bands are this run's limits: green passes and
      amber warns.
    </p>
    ${renderWithCollapsedOverflow(sortTrendsByLevel(trends), MAX_EXPANDED_CHARTS, (visibleTrends) => html`<div class="charts">${visibleTrends.map(renderFigure)}</div>`)}
  </section>`
