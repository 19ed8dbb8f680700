import { formatNumber, truncateText } from '../../util/format.ts'
import { memoizeByKey } from '../../util/memoize.ts'
import { sanitizeLine } from '../../util/sanitize.ts'

const MAX_TEXT_LENGTH = 4000

/** Trusted HTML. Every other value in a template is escaped as text. */
export class Markup {
  readonly source: string

  constructor(source: string) {
    this.source = source
  }
}

export type Content = Markup | string | number | false | undefined | Content[]

export const sanitizeText = (text: string): string => sanitizeLine(truncateText(text, MAX_TEXT_LENGTH))

const removeIndentation = memoizeByKey((part) => part.replace(/\n\s+/g, '\n'))

/** Concatenation, unlike `join`, does not copy a large section at each level of nesting. */
function serializeContent(content: Content): string {
  if (content instanceof Markup) return content.source
  if (Array.isArray(content))
    return content.reduce<string>((source, item) => source + serializeContent(item), '')
  if (content === undefined || content === false) return ''
  return sanitizeText(String(content)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`)
}

/**
 * Template tag that escapes each value for element content or a quoted attribute, and removes indentation.
 * Prettier formats a template as HTML only if its tag is named `html`.
 */
export const html = (parts: TemplateStringsArray, ...values: Content[]): Markup =>
  new Markup(
    parts.reduce(
      (source, part, index) => source + removeIndentation(part) + serializeContent(values[index]),
      ''
    )
  )

/** Every "<" is escaped, so the JSON cannot close the script element. */
export const renderJsonScript = (id: string, value: unknown): Markup =>
  new Markup(
    `<script type="application/json" id="${id}">${JSON.stringify(value).replaceAll('<', '\\u003c')}</script>`
  )

/**
 * Collapses the items after `visibleCount`. Browsers skip the layout of collapsed content, so long lists load
 * quickly.
 */
export function renderWithCollapsedOverflow<Item>(
  items: Item[],
  visibleCount: number,
  render: (items: Item[]) => Markup
): Markup {
  const collapsedItems = items.slice(visibleCount)
  return html`${render(items.slice(0, visibleCount))}${
    collapsedItems.length > 0 &&
    html`<details>
      <summary>${formatNumber(collapsedItems.length)} more</summary>
      ${render(collapsedItems)}
    </details>`
  }`
}
