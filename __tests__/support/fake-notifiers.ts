import { registerCleanup } from './cleanup.ts'
import { startServer } from './fake/server.ts'

/** Matches every test secret. */
export const SECRET = /s3cret/i
export const KEYS = {
  default: 's3cret'.padEnd(32, 'd'),
  orders: 's3cret'.padEnd(32, 'o'),
  finance: 's3cret'.padEnd(32, 'f')
}
const WEBHOOK_PATH = '/services/T0000/B0000/s3cretwebhooktoken'

/** The text objects of a Slack message. */
export const getTextObjects = ({ blocks }) => blocks.flatMap(({ text, elements }) => elements ?? text)

/** Returns the error with which Slack would reject `message`. */
export function validateSlackMessage(message) {
  const { text, blocks = [] } = message ?? {}
  if (!text && blocks.length === 0) return 'no_text'
  const limits = { header: 150, section: 3000, context: 3000 }
  const isWithinLimits = (block) =>
    getTextObjects({ blocks: [block] }).every(
      ({ type, text }) =>
        text.length > 0 &&
        text.length <= limits[block.type] &&
        (block.type !== 'header' || type === 'plain_text')
    )
  if (blocks.length > 50 || !blocks.every(isWithinLimits)) return 'invalid_blocks'
  if (JSON.stringify(blocks).length > 13_000) return 'msg_blocks_too_long'
}

/** Returns the error with which a Teams workflow would fail to post `message`. */
export function validateTeamsMessage(message) {
  const [{ contentType, content } = {}] = message?.attachments ?? []
  if (message?.type !== 'message' || contentType !== 'application/vnd.microsoft.card.adaptive')
    return 'no card'
  if (content?.type !== 'AdaptiveCard' || !(Number(content.version) <= 1.4)) return 'unsupported card'
  if (Buffer.byteLength(JSON.stringify(message)) > 28_000) return 'RequestEntityTooLarge'
}

/** Returns the error with which PagerDuty would reject `event`. */
export function validatePagerDutyEvent(event) {
  const { routing_key, event_action, dedup_key, payload, links = [] } = event ?? {}
  if (routing_key?.length !== 32) return `Length of routing_key ${routing_key} is incorrect`
  if (Buffer.byteLength(JSON.stringify(event)) > 512_000) return 'Event is too large'
  if (dedup_key?.length > 255) return 'dedup_key is too long'
  if (event_action === 'resolve') return dedup_key ? undefined : 'dedup_key is missing'
  if (event_action !== 'trigger') return 'event_action is invalid'
  if (!payload?.summary || Buffer.byteLength(payload.summary) > 1024) return 'summary is missing or too long'
  if (!payload.source) return 'source is missing'
  if (!['critical', 'error', 'warning', 'info'].includes(payload.severity)) return 'severity is invalid'
  if (!links.every(({ href }) => href)) return 'href is missing'
}

/** A Slack incoming webhook on loopback. `slack.messages` is what it accepted. */
export async function startFakeSlack() {
  const slack = await startServer()
  registerCleanup(slack.close)
  Object.assign(slack, { webhook: slack.url + WEBHOOK_PATH, messages: [] })
  slack.route(`POST ${WEBHOOK_PATH}`, ({ body }) => {
    const error = validateSlackMessage(body)
    if (error) return { status: 400, body: error }
    slack.messages.push(body)
    return { body: 'ok' }
  })
  return slack
}

/** A Teams workflow on loopback. It returns 202 even for a card that it then fails to post. `teams.cards` is what it posted. */
export async function startFakeTeams() {
  const teams = await startServer()
  registerCleanup(teams.close)
  Object.assign(teams, { webhook: `${teams.url}/workflows/1/invoke?api-version=1&sig=s3cret`, cards: [] })
  teams.route('POST /workflows/1/invoke', ({ query, body }) => {
    if (query.sig !== 's3cret') return { status: 401 }
    if (!validateTeamsMessage(body)) teams.cards.push(body.attachments[0].content)
    return { status: 202 }
  })
  return teams
}

/** A receiver for `webhook-url` on loopback. `receiver.bodies` is what it accepted. */
export async function startFakeWebhook() {
  const receiver = await startServer()
  registerCleanup(receiver.close)
  Object.assign(receiver, { webhook: `${receiver.url}/hooks/s3cret`, bodies: [] })
  receiver.route('POST /hooks/s3cret', ({ body }) => {
    receiver.bodies.push(body)
    return { status: 204 }
  })
  return receiver
}

/**
 * PagerDuty's Events API on loopback. `pagerDuty.incidents` holds { service, key, isOpen, payload }, and
 * `pagerDuty.log` says what each accepted event did: "page", "repeat", "resolve" or "drop", and on which service.
 */
export async function startFakePagerDuty() {
  const pagerDuty = await startServer()
  registerCleanup(pagerDuty.close)
  const [incidents, log] = [[], []]
  pagerDuty.route('POST /v2/enqueue', ({ body }) => {
    const error = validatePagerDutyEvent(body)
    if (error) return { status: 400, body: { status: 'invalid event', errors: [error] } }
    const { routing_key, event_action, dedup_key: key = `random-${log.length}`, payload, links } = body
    const service = Object.keys(KEYS).find((name) => KEYS[name] === routing_key)
    const open = incidents.find(
      (incident) => incident.isOpen && incident.service === service && incident.key === key
    )
    if (event_action === 'trigger' && !open) incidents.push({ service, key, isOpen: true, payload, links })
    if (event_action === 'resolve' && open) open.isOpen = false
    const effects = event_action === 'trigger' ? ['page', 'repeat'] : ['drop', 'resolve']
    log.push(`${effects[open ? 1 : 0]} ${service}`)
    return { status: 202, body: { status: 'success', dedup_key: key } }
  })
  return Object.assign(pagerDuty, { endpoint: `${pagerDuty.url}/v2/enqueue`, incidents, log })
}
