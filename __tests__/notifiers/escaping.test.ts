import { expect, test } from '@jest/globals'
import * as fc from 'fast-check'
import { micromark } from 'micromark'
import { gfm, gfmHtml } from 'micromark-extension-gfm'
import { planMessage } from '../../src/notifiers/messages/plan.ts'
import { parseTicketMarker } from '../../src/notifiers/tickets/marker.ts'
import { planTickets } from '../../src/notifiers/tickets/plan.ts'
import { buildAlertContext } from '../../src/notifiers/alert-context.ts'
import { buildReport } from '../../src/evaluation/report.ts'
import { EMPTY_POLICY } from '../../src/model/policy.ts'
import { renderTriggerEvent } from '../../src/notifiers/pagerduty/render.ts'
import { renderSlackMessage } from '../../src/notifiers/slack/render.ts'
import { renderTeamsMessage } from '../../src/notifiers/teams/render.ts'
import { renderWebhookBody } from '../../src/notifiers/webhook/render.ts'
import { renderClosedTicketBody } from '../../src/notifiers/tickets/render.ts'
import {
  KEYS,
  validatePagerDutyEvent,
  validateSlackMessage,
  validateTeamsMessage,
  getTextObjects
} from '../support/fake-notifiers.ts'

const RUN_URL = 'https://ci.example.com/runs/1'
const PIECES = [
  ['<!channel>', '<@U0BAD>', '<https://bad.example|here>', '@here', '@octocat', '#12', 'GH-12', ':fire:'],
  ['[here](https://bad.example)', '![x](y)', 'www.bad.example', '<img src=x>', '<!--', '-->', '&amp;', '&'],
  [
    '`',
    '```',
    '*',
    '**',
    '_',
    '~',
    '|',
    '\\',
    '"',
    '# ',
    '- ',
    '> ',
    ' ',
    '\n',
    '\n\n',
    '\r',
    '\0',
    '\x1b[31m'
  ],
  [
    '\u202e',
    '\u2028',
    '\ud83d',
    '😀',
    '語',
    'word',
    '{{DATE(2027-01-01T00:00:00Z)}}',
    '{',
    '<at>octocat</at>'
  ]
].flat()

const piece = fc.oneof(fc.constantFrom(...PIECES), fc.string({ unit: 'binary', maxLength: 4 }))
const text = fc
  .tuple(fc.array(piece, { minLength: 1, maxLength: 6 }), fc.constantFrom(1, 1, 1, 900))
  .map(([pieces, times]) => pieces.join('').repeat(times))
const FIELDS = [
  'check_id',
  'engine',
  'name',
  'subject',
  'owner',
  'message',
  'source',
  'rerun',
  'failures_table'
]
const check = fc.record({
  ...Object.fromEntries(FIELDS.map((field) => [field, text])),
  status: fc.constantFrom('fail', 'error'),
  location: fc.record({ file: text }),
  impact: fc.record({ exposure_count: fc.constant(1), exposures: fc.tuple(text) })
})

/** Checks a property of a run in which every text is arbitrary. */
function assertForAnyText(category, maxCheckCount, assertProperty) {
  const property = fc.property(
    fc.array(check, { minLength: 1, maxLength: maxCheckCount, size: 'max' }),
    text,
    (checks, label) => {
      const evaluatedChecks = checks.map((record) => ({ check: { ...record, kind: 'other' }, category }))
      const report = {
        ...buildReport(evaluatedChecks, { datasets: [], sources: [], notes: [] }),
        commit: label
      }
      const sender = { label, runUrl: RUN_URL }
      assertProperty(
        buildAlertContext({ report, policy: EMPTY_POLICY, now: 0, config: { sender } }),
        sender,
        label
      )
    }
  )
  return fc.assert(property, { seed: 7, numRuns: 100 })
}

const isPrintable = (line) => line.isWellFormed() && !/[\p{Cc}\u2028\u202e]/u.test(line)

test("in Slack, result text is only ever escaped plain text, within Slack's limits", async () => {
  await assertForAnyText('blockers', 14, (context, origin, title) => {
    const { message } = planMessage(context)
    const body = renderSlackMessage(
      { ...message, fixed: Array(6).fill(title), unreported: Array(6).fill(title) },
      origin
    )
    expect(validateSlackMessage(body)).toBeUndefined()
    expect(body.text).toMatch(/^❌ Data Quality Gate — verdict: NO-GO \(\d+ blockers?, 0 warnings\)$/)
    const [marked, plain] = ['mrkdwn', 'plain_text'].map((type) =>
      getTextObjects(body).filter((textObject) => textObject.type === type)
    )
    expect(marked.map(({ text }) => text)).toEqual([
      `*Blockers: ${context.report.blocker_count}*`,
      `<${RUN_URL}|Full report>`
    ])
    for (const { text, emoji } of plain) {
      expect(text).not.toMatch(/[<>]|&(?!amp;|lt;|gt;)/)
      expect([emoji, isPrintable(text.replace('\n', ''))]).toEqual([false, true])
    }
  })
})

test("in Teams, result text is only ever in a TextRun, within Teams' size limit", async () => {
  await assertForAnyText('blockers', 14, (context, origin, title) => {
    const titles = Array(6).fill(title)
    const payload = renderTeamsMessage(
      { ...planMessage(context).message, fixed: titles, unreported: titles },
      origin
    )
    expect(validateTeamsMessage(payload)).toBeUndefined()
    const { body, actions } = payload.attachments[0].content
    expect(actions.map(({ url }) => url)).toEqual([RUN_URL])
    const inlines = body.flatMap((element) => element.inlines)
    expect(new Set([...body, ...inlines].map(({ type }) => type))).toEqual(
      new Set(['RichTextBlock', 'TextRun'])
    )
    expect(inlines.filter(({ text }) => !isPrintable(text) || text.includes('{{'))).toEqual([])
  })
})

test('in a webhook body, result text is one printable line per field', async () => {
  await assertForAnyText('blockers', 14, (context, origin) => {
    const { name, commit, failures } = renderWebhookBody(planMessage(context).message, origin)
    const values = [name, commit, ...failures.flatMap(Object.values)]
    expect(failures).toHaveLength(context.report.blocker_count)
    expect(values.filter((value) => typeof value === 'string' && !isPrintable(value))).toEqual([])
  })
})

test("in PagerDuty, result text is one printable line per field, within PagerDuty's limits", async () => {
  await assertForAnyText('blockers', 14, ({ report }, origin, owner) => {
    const fields = renderTriggerEvent(report.blockers, owner, report, origin)
    expect(
      validatePagerDutyEvent({ routing_key: KEYS.default, event_action: 'trigger', ...fields })
    ).toBeUndefined()
    const { summary, source, custom_details } = fields.payload
    expect([summary, source, ...custom_details.blockers, custom_details.commit].every(isPrintable)).toBe(true)
    expect(fields.links.map(({ href }) => href)).toEqual([RUN_URL])
  })
})

function expectNoMarkup(markdown) {
  const html = micromark(markdown, {
    allowDangerousHtml: true,
    extensions: [gfm()],
    htmlExtensions: [gfmHtml()]
  })
  const outsideCode = html.replace(/<code>[^<]*<\/code>/g, '')
  const rest = outsideCode
    .replace(/^<!-- dq-gate-ticket [\w =-]+ -->/, '')
    .replace(/<li><strong>[A-Z][a-z ]+:<\/strong>|<\/li>|<\/?(p|ul)>/g, '')
    .replace(`<a href="${RUN_URL}">this run</a>`, '')
  // A match would be an injected tag, a mention, a reference or an emoji.
  expect(rest).not.toMatch(/<|@\w|#\d|gh-\d|:\w+:/i)
}

test("in a ticket, result text creates no markup, mention, reference or marker, within GitHub's limits", async () => {
  await assertForAnyText('warnings', 2, (context, origin, id) => {
    const { opens } = planTickets(context, [], 'nightly')
    expect(opens).toHaveLength(context.failures.size)
    for (const { checkDigest, fields } of opens) {
      expect([fields.title.length <= 256, fields.body.length <= 65_536]).toEqual([true, true])
      expect(parseTicketMarker(fields.body, 'nightly')).toMatchObject({ checkDigest, dueDate: '1970-01-08' })
      expectNoMarkup(fields.title)
      expectNoMarkup(fields.body)
    }
    expectNoMarkup(renderClosedTicketBody(id, '1970-01-01', origin))
  })
})
