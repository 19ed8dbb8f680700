import type { Origin } from '../../model/notifier.ts'
import { getSafeRunUrl } from '../format.ts'
import { buildMessageLayout, MAX_ROW_COUNT, type MessageLayout } from '../messages/layout.ts'
import type { Message } from '../messages/message.ts'

/** Teams accepts about 28 KB, which includes what it adds to the card. */
const MAX_BODY_BYTES = 24_000

/** A TextBlock renders Markdown, and a TextRun does not. Both expand `{{DATE()}}` and `{{TIME()}}`. */
const createTextElement = (text: string, style: object = {}, spacing = 'Default'): object => ({
  type: 'RichTextBlock',
  spacing,
  inlines: [{ type: 'TextRun', text: text.replace(/\{(?=\{)/g, '{ '), ...style }]
})

function renderCard({ title, groups, notes, footer }: MessageLayout, url?: string): object {
  const body = [
    createTextElement(title, { size: 'Large', weight: 'Bolder' }),
    ...groups.flatMap(({ heading, rows }) => [
      createTextElement(heading, { weight: 'Bolder' }),
      ...rows.flatMap(([summary = '', ...details]) => [
        createTextElement(summary),
        ...details.map((detail) => createTextElement(detail, { isSubtle: true }, 'None'))
      ])
    ]),
    ...notes.map((note) => createTextElement(note)),
    createTextElement(footer, { size: 'Small', isSubtle: true })
  ]
  const actions = url ? [{ type: 'Action.OpenUrl', title: 'Full report', url }] : undefined
  // Teams has been reported not to render version 1.5 from a workflow.
  const content = { type: 'AdaptiveCard', version: '1.4', msteams: { width: 'Full' }, body, actions }
  return {
    type: 'message',
    attachments: [{ contentType: 'application/vnd.microsoft.card.adaptive', content }]
  }
}

/** The body for a Workflows webhook. The last failures are omitted and counted until it fits the size limit. */
export function renderTeamsMessage(message: Message, origin: Origin): object {
  for (let rowCount = MAX_ROW_COUNT; ; rowCount--) {
    const card = renderCard(buildMessageLayout(message, origin, rowCount), getSafeRunUrl(origin))
    const json = JSON.stringify(card)
    // The encoding in which the limit is measured is not documented, so both UTF-8 and UTF-16 must fit.
    if (rowCount === 0 || Math.max(Buffer.byteLength(json), json.length * 2) <= MAX_BODY_BYTES) return card
  }
}
