import type { Check } from '../../model/check.ts'
import { formatNumber, truncateText } from '../../util/format.ts'
import { escapeAsCode, type MarkdownContext, escapeAsText } from './escape.ts'
import { buildLocationUrl } from '../details.ts'
import { formatOmittedCount } from '../view.ts'

const MAX_IDENTIFIER_LENGTH = 200
const MAX_TEXT_LENGTH = 1500

export const renderIdentifier = (text: string, context: MarkdownContext): string =>
  escapeAsCode(truncateText(text, MAX_IDENTIFIER_LENGTH), context)
export const renderText = (text: string, context: MarkdownContext): string =>
  escapeAsText(truncateText(text, MAX_TEXT_LENGTH), context)

const encoder = new TextEncoder()
const countUtf8Bytes = (text: string): number => (/[^ -~]/.test(text) ? encoder.encode(text) : text).length

/** Allocates a byte budget to rendered items, in call order. */
export class SizeLimitedWriter {
  #remainingBytes: number
  readonly #filesUrl?: string

  constructor(maxBytes: number, filesUrl?: string) {
    this.#remainingBytes = maxBytes
    this.#filesUrl = filesUrl
  }

  /** Renders `items` until the byte budget is exhausted. */
  renderItems<Item>(items: Item[], render: (item: Item) => string): string[] {
    const lines: string[] = []
    for (const item of items) {
      const line = render(item)
      this.#remainingBytes -= countUtf8Bytes(line) + 1
      if (this.#remainingBytes < 0) break
      lines.push(line)
    }
    return lines
  }

  renderBulletList<Item>(items: Item[], render: (item: Item) => string): string[] {
    const lines = this.renderItems(items, (item) => `- ${render(item)}`)
    return [lines.join('\n'), ...renderOmittedCount(items.length - lines.length)]
  }

  /** Links `text`, which is already escaped, to the check's location if that is inside the repository. */
  renderLocationLink(text: string, { location }: Check): string {
    const url = buildLocationUrl(this.#filesUrl, location)
    return url && text ? `[${text}](${url})` : text
  }
}

export const renderOmittedCount = (omittedCount: number): string[] =>
  omittedCount > 0 ? [`_${formatOmittedCount(omittedCount)}_`] : []

export const renderCollapsibleSection = (title: string, blocks: string[]): string[] => [
  `<details><summary>${title}</summary>`,
  ...blocks,
  '</details>'
]

export const renderCollapsibleList = (title: string, itemCount: number, blocks: string[]): string[] =>
  itemCount > 0 ? renderCollapsibleSection(`${title}: ${formatNumber(itemCount)}`, blocks) : []

export const renderTableRow = (cells: string[]): string => `| ${cells.join(' | ')} |`

export const renderTable = (columns: { title: string; isNumber?: boolean }[], rows: string[]): string =>
  [
    renderTableRow(columns.map(({ title }) => title)),
    renderTableRow(columns.map(({ isNumber }) => (isNumber ? '--:' : '---'))),
    ...rows
  ].join('\n')
