import { describe, expect, test } from '@jest/globals'
import * as fc from 'fast-check'
import { parse } from 'parse5'
import assets from '../../src/generated/html.cjs'
import { escapeAsCode, escapeAsText } from '../../src/reporters/markdown/escape.ts'
import { renderHtml } from '../../src/reporters/html/index.ts'
import { COMMENT_BYTES, renderMarkdown } from '../../src/reporters/markdown/index.ts'
import { sanitizeLine } from '../../src/util/sanitize.ts'
import { renderTerminal } from '../../src/reporters/terminal.ts'
import { captureAnnotationLog } from '../support/annotations.ts'
import { reportArbitrary, textArbitrary } from '../support/report-arbitrary.ts'
import {
  getAttribute,
  getDescendants,
  findElements,
  parseMarkdown,
  getTextContent
} from '../support/markup.ts'
import { parseCommands } from '../support/runner.ts'

const LINKS = {
  runUrl: 'https://github.com/acme/shop/actions/runs/1',
  filesUrl: 'https://github.com/acme/shop/blob/main'
}

const assertProperty = (arbitrary, numRuns, assertValue) =>
  fc.assert(
    fc.property(arbitrary, (value) => void assertValue(value)),
    { seed: 7, numRuns, endOnFailure: true }
  )

/** GitHub's extensions to GFM outside code: mentions, references, commits, advisories, emoji and math. */
const GITHUB_SYNTAX = /@\w|#\d|\bgh-\d|\bcve-\d|\b(?=\d*[a-f])[\da-f]{7,40}\b|:[\w+-]+:|\$/i
const UNPRINTABLE = /(?!\n)[\p{Cc}\p{Cs}\u2028\u202e]/u

/** Compares the URL after resolving ".." segments, as a browser does. */
const isAllowedLink = (href) => href === LINKS.runUrl || new URL(href).href.startsWith(`${LINKS.filesUrl}/`)

const getTagNames = (node) => findElements(node).map(({ tagName }) => tagName)
const findUnexpectedNames = (names, allowedNames) =>
  names.filter((name) => !allowedNames.split(' ').includes(name))

describe('in Markdown', () => {
  const CONTEXTS = [
    ['cell', (text) => `| a | b |\n| - | - |\n| ${text} | end |`, 'td'],
    ['line', (text) => `- ${text}\n- end`, 'li']
  ]

  test.each(CONTEXTS)('any text in a %s is rendered literally', (context, wrapText, tag) =>
    assertProperty(textArbitrary, 400, (text) => {
      for (const escape of [escapeAsText, escapeAsCode]) {
        const [renderedElement, next] = findElements(parseMarkdown(wrapText(escape(text, context))), tag)
        expect(getTextContent(renderedElement).replaceAll('\\\u200b|', '\\|')).toBe(sanitizeLine(text))
        expect(getTextContent(renderedElement, 'code')).not.toMatch(GITHUB_SYNTAX)
        expect(findUnexpectedNames(getTagNames(renderedElement), 'code')).toEqual([])
        expect(getTextContent(next)).toBe('end')
      }
    })
  )

  test('ordinary words are not put in code spans', () => {
    const text = 'Found 1,020 rows (5.8%) in orders.order_id at 03:00; "max" is >= 5 (dq-gate.yml:12).'
    expect(escapeAsText(text, 'cell')).toBe(text)
  })

  test("any report has only the reporter's markup and links, and fits a comment", () =>
    assertProperty(reportArbitrary, 60, (report) => {
      const markdown = renderMarkdown(report, { maxBytes: COMMENT_BYTES, ...LINKS })
      expect(Buffer.byteLength(markdown)).toBeLessThanOrEqual(COMMENT_BYTES)
      expect(markdown).not.toMatch(UNPRINTABLE)

      const [body] = findElements(parseMarkdown(markdown), 'body')
      const getTexts = (...tags) =>
        tags.flatMap((tag) => findElements(body, tag).map((node) => getTextContent(node)))
      const allowedNodes =
        'h2 h3 p ul li blockquote table thead tbody tr th td details summary a code em strong br #text'
      expect(
        findUnexpectedNames(
          getDescendants(body).map(({ nodeName }) => nodeName),
          allowedNodes
        )
      ).toEqual([])
      expect(getTextContent(body, 'code')).not.toMatch(GITHUB_SYNTAX)
      expect(
        findElements(body, 'a')
          .map((link) => getAttribute(link, 'href'))
          .filter((href) => !isAllowedLink(href))
      ).toEqual([])
      expect(getTexts('h2')).toEqual([expect.stringContaining(`verdict: ${report.verdict.toUpperCase()}`)])
      for (const text of getTexts('h3', 'summary')) expect(text).toMatch(/^([A-Z][a-z ]+(: \d+)?|\d+ more)$/)
      for (const text of getTexts('em', 'strong'))
        expect(text).toMatch(/^(New|Worse|Still red|\d+ more not shown)/)
      for (const detailsElement of findElements(body, 'details')) expect(detailsElement.parentNode).toBe(body)
    }))
})

test("in HTML, any report has only the reporter's elements, attributes, script and links", () =>
  assertProperty(reportArbitrary, 60, (report) => {
    const page = parse(renderHtml(report, LINKS))
    const allElements = findElements(page)
    const tags = `html head meta title link style body header main nav section h1 h2 h3 p a b div span ul li details summary script \
form label input select option button table thead tbody tr th td figure figcaption svg rect path polyline circle text`
    const attributes = `lang charset http-equiv content name rel href class id type value role hidden autocomplete placeholder scope \
aria-label data-category data-label data-dataset viewBox x y width height d points cx cy r text-anchor`
    expect(findUnexpectedNames(getTagNames(page), tags)).toEqual([])
    expect(
      findUnexpectedNames(
        allElements.flatMap(({ attrs }) => attrs.map(({ name }) => name)),
        attributes
      )
    ).toEqual([])
    expect(getDescendants(page).filter(({ nodeName }) => nodeName === '#comment')).toEqual([])

    const [data, ...scripts] = findElements(page, 'script').map((script) => getTextContent(script))
    expect(scripts).toEqual([assets.script])
    const { rows, texts } = JSON.parse(data)
    const { blockers, warnings, ratcheted, overridden, passed, skipped } = report
    expect(rows).toHaveLength([blockers, warnings, ratcheted, overridden, passed, skipped].flat().length)
    const links = [
      ...allElements.flatMap((element) => getAttribute(element, 'href') ?? []),
      // After the eight fields of a row, every fourth index is the URL of a detail.
      ...rows.flatMap((row) =>
        row.slice(8).flatMap((textIndex, index) => (index % 4 === 3 && texts[textIndex]) || [])
      )
    ]
    expect(links.filter((href) => !/^(#[a-z-]+|data:,)$/.test(href) && !isAllowedLink(href))).toEqual([])
  }))

test('in the log, any report gives no command and no escape sequence, at any width', () =>
  assertProperty(reportArbitrary, 60, (report) => {
    for (const width of [Infinity, 40]) {
      const log = renderTerminal(report, { width })
      expect(log).not.toMatch(UNPRINTABLE)
      expect(log).not.toMatch(/^\s*::|##\w*\[/m)
    }
  }))

test('in annotations, any report gives one command a line, with only the allowed properties', async () => {
  let commandCount = 0
  await assertProperty(reportArbitrary, 150, (report) => {
    const log = captureAnnotationLog(report)
    const commands = parseCommands(log)
    commandCount += commands.length
    expect(commands).toHaveLength(log.split('\n').length - 1)
    expect(log).not.toMatch(UNPRINTABLE)
    expect(log).not.toMatch(/##\w*\[/)
    for (const { name, properties, message } of commands) {
      expect(['error', 'warning']).toContain(name)
      expect(properties).toMatch(/^(title=[^,:]+,)?file=[^,:/][^,:]*(,line=\d+)?$/)
      expect(properties).not.toMatch(/(file=|\/)\.\.[/,]/)
      expect(message.length).toBeLessThanOrEqual(4096)
      expect(message).not.toMatch(/^\s*::/m)
    }
  })
  expect(commandCount).toBeGreaterThan(50)
})
