import type { Origin } from '../../model/notifier.ts'
import { getSafeRunUrl } from '../format.ts'
import { buildMessageLayout } from '../messages/layout.ts'
import type { Message } from '../messages/message.ts'

/** Slack has rejected messages of about 13,000 characters, well below its documented limit. */
const MAX_TEXT_LENGTH = 700
const MAX_MENTIONS = 50

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' }
const escapeEntities = (text: string): string =>
  text.replace(/[&<>]/g, (character) => ENTITIES[character] ?? '')

/** Markup cannot be escaped in mrkdwn, so text from results and policies goes only in plain_text. */
function createPlainText(text: string): object {
  const escaped = escapeEntities(text)
  const truncated = escaped.slice(0, MAX_TEXT_LENGTH - 1).replace(/&[a-z]*$|[\ud800-\udbff]$/, '')
  return {
    type: 'plain_text',
    text: escaped.length > MAX_TEXT_LENGTH ? `${truncated}…` : escaped,
    emoji: false
  }
}
const createMrkdwnText = (text: string): object => ({ type: 'mrkdwn', text, verbatim: true })
const createSection = (text: object): object => ({ type: 'section', text })

const formatMention = (id: string): string => (id.startsWith('S') ? `<!subteam^${id}>` : `<@${id}>`)

/** The body for an incoming webhook. */
export function renderSlackMessage(message: Message, origin: Origin): object {
  const { title, counts, groups, notes, footer } = buildMessageLayout(message, origin)
  const mentions = [...new Set(message.contacts.flatMap(({ slack }) => slack ?? []))]
  const url = getSafeRunUrl(origin)
  return {
    // The text of a push notification.
    text: `${title} (${counts.join(', ')})`,
    unfurl_links: false,
    blocks: [
      { type: 'header', text: createPlainText(title) },
      mentions.length > 0
        ? createSection(createMrkdwnText(mentions.slice(0, MAX_MENTIONS).map(formatMention).join(' ')))
        : [],
      groups.flatMap(({ heading, rows }) => [
        createSection(createMrkdwnText(`*${heading}*`)),
        ...rows.map((lines) => createSection(createPlainText(lines.join('\n'))))
      ]),
      notes.map((note) => createSection(createPlainText(note))),
      {
        type: 'context',
        elements: [
          createPlainText(footer),
          ...(url ? [createMrkdwnText(`<${escapeEntities(url)}|Full report>`)] : [])
        ]
      }
    ].flat()
  }
}
