import { pathToFileURL } from 'node:url'
import { afterAll, beforeAll, expect, test } from '@jest/globals'
import { openBrowser } from '../../scripts/browser.ts'
import { SHOP_LINKS, buildShopReport } from '../../scripts/picture/shop.ts'
import { renderHtml } from '../../src/reporters/html/index.ts'
import { evaluateChecks, createRecord } from '../support/policy.ts'
import { createWorkspace } from '../support/workspace.ts'

let browser
let shop
beforeAll(async () => {
  browser = await openBrowser()
  shop = await buildShopReport()
})
afterAll(() => browser.close())

/** Opens `report` from a file URL. `unexpectedEvents` collects requests, console messages and errors. */
async function openReport(report, { script = true } = {}) {
  const url = pathToFileURL(
    createWorkspace({ 'report.html': renderHtml(report, SHOP_LINKS) }).path('report.html')
  ).href
  const page = await browser.newPage()
  const unexpectedEvents = []
  page.on(
    'request',
    (request) => [url, 'data:,'].includes(request.url()) || unexpectedEvents.push(request.url())
  )
  page.on('console', (message) => unexpectedEvents.push(message.text()))
  page.on('pageerror', (error) => unexpectedEvents.push(error.message))
  await page.setViewport({ width: 1280, height: 800 })
  await page.setJavaScriptEnabled(script)
  await page.goto(url)
  const getTexts = (selector) =>
    page.$$eval(selector, (nodes) => nodes.map((node) => node.textContent.trim()))
  return {
    page,
    unexpectedEvents,
    getTexts,
    getSubjects: () => getTexts('.check td:nth-child(3)'),
    getPageStatus: async () => (await getTexts('#showing'))[0],
    async pressKeys(...keys) {
      for (const key of keys) await page.keyboard.press(key)
    }
  }
}

test('it opens on the verdict and the blockers, lists every check, and makes no request', async () => {
  const { page, unexpectedEvents, getTexts, getSubjects, getPageStatus } = await openReport(shop)
  expect(await getTexts('h1')).toEqual(['Data Quality Gate — verdict: NO-GO'])
  expect((await getSubjects()).slice(0, 4)).toEqual(shop.blockers.map(({ subject }) => subject))
  await page.click('#more')
  expect(await getPageStatus()).toBe('Showing 28 of 28')
  await page.click('.check')
  expect(await page.$eval('.details a', ({ href }) => href)).toBe(
    `${SHOP_LINKS.filesUrl}/dbt/models/schema.yml#L23`
  )
  expect(await getTexts('.command')).toEqual([shop.blockers[0].rerun])
  expect(unexpectedEvents).toEqual([])
})

test('search needs every word, in any letter case', async () => {
  const { page, getSubjects, getPageStatus } = await openReport(shop)
  await page.type('[name=search]', 'CURRENCY invalid')
  expect(await getSubjects()).toEqual(['payments.currency'])
  await page.type('[name=search]', ' gx')
  expect(await getPageStatus()).toBe('No check matches.')
})

test('each filter narrows the list, they combine, and Clear resets them', async () => {
  const { page, getTexts, getSubjects, getPageStatus } = await openReport(shop)
  await page.click('.chip.blockers')
  expect(await getPageStatus()).toBe('Showing 4 of 4')
  await page.select('[name=owner]', '@acme/finance')
  expect(await getSubjects()).toEqual(['payments.order_id', 'payments.currency', 'orders.amount_cents'])
  await page.select('[name=dataset]', 'payments')
  expect(await getSubjects()).toEqual(['payments.order_id', 'payments.currency'])
  await page.select('[name=engine]', 'soda')
  expect(await getSubjects()).toEqual(['payments.currency'])
  expect(await getTexts('.chip')).toEqual(['All 4', 'Blockers 1', 'Warnings 0', 'Passed 3'])
  await page.click('#clear')
  expect(await getPageStatus()).toBe('Showing 25 of 28')
  await page.select('[name=owner]', ' none')
  expect(await getTexts('.check td:nth-child(2)')).toEqual(['gate', 'gate', 'gate'])
})

test('it works by keyboard alone', async () => {
  const { page, getTexts, getSubjects, pressKeys } = await openReport(shop)
  await pressKeys('/')
  await page.keyboard.type('orders')
  await page.keyboard.down('Shift')
  await pressKeys('Tab')
  await page.keyboard.up('Shift')
  await pressKeys('ArrowRight')
  expect(await getSubjects()).toEqual(['orders.order_id', 'payments.order_id', 'orders.amount_cents'])
  await pressKeys('Tab', 'Tab', 'g', 'g')
  expect(await getSubjects()).toEqual(['orders.amount_cents'])
  await pressKeys('Tab', 'Tab', 'Tab', 'Enter', 'Tab', 'ArrowDown', 'Enter')
  expect(await getTexts('.details dd')).toContain(shop.blockers[1].check_id)
  await pressKeys('Space')
  expect(await getTexts('.details')).toEqual([])
})

test('the charts and the table of basic checks show the status of each dataset', async () => {
  const { page, getTexts, getSubjects } = await openReport(shop)
  expect(await page.$$eval('svg', (charts) => charts.map(({ ariaLabel }) => ariaLabel))).toEqual([
    'orders: 103 rows, within its limits',
    'payments: 100 rows, within its limits',
    'customers: 40 rows, no limits'
  ])
  const [dot, band] = await Promise.all(
    ['.now', '.allowed'].map(async (part) => (await page.$(part)).boundingBox())
  )
  expect([dot.y > band.y, dot.y + dot.height < band.y + band.height]).toEqual([true, true])

  expect(await getTexts('#coverage tbody tr:nth-child(3) > *')).toEqual([
    'orders',
    '103',
    '11',
    'none',
    'passes',
    'passes',
    'fails'
  ])
  await page.click('[data-dataset=daily_revenue]')
  expect(await getSubjects()).toEqual(['daily_revenue.order_date'])
})

/** WCAG's relative luminance, of a colour as Chromium computes it. */
function computeLuminance(colour) {
  const scale = colour.startsWith('rgb') ? 255 : 1
  const [red, green, blue] = colour
    .match(/[\d.]+/g)
    .map((value) => value / scale)
    .map((value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4))
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue
}

test.each(['light', 'dark'])('in %s, all text has a contrast of 4.5 or more', async (scheme) => {
  const { page } = await openReport(shop)
  await page.emulateMediaFeatures([{ name: 'prefers-color-scheme', value: scheme }])
  await page.click('.check')
  const colours = await page.$$eval('body, body *', (nodes) => {
    const getStyle = (node) => node.ownerDocument.defaultView.getComputedStyle(node)
    const getBackgroundColor = (node) =>
      getStyle(node).backgroundColor === 'rgba(0, 0, 0, 0)'
        ? getBackgroundColor(node.parentElement)
        : getStyle(node).backgroundColor
    return nodes
      .filter((node) => node.innerText)
      .map((node) => [getStyle(node).color, getBackgroundColor(node)])
  })
  expect(computeLuminance(colours[0][1]) < 0.5).toBe(scheme === 'dark')
  const computeContrast = (pair) => {
    const [dark, light] = pair.map(computeLuminance).sort((a, b) => a - b)
    return (light + 0.05) / (dark + 0.05)
  }
  expect(colours.filter((pair) => computeContrast(pair) < 4.5)).toEqual([])
})

test('on a phone, the page does not scroll sideways', async () => {
  const { page } = await openReport(shop)
  await page.setViewport({ width: 375, height: 700 })
  expect(await page.$eval('html', ({ scrollWidth }) => scrollWidth)).toBe(375)
})

test('with script off, the failures are plain tables', async () => {
  const { getTexts } = await openReport(shop, { script: false })
  expect(await getTexts('#plain h3')).toEqual(['Blockers: 4', 'Warnings: 2'])
  expect(await getTexts('#plain tbody tr')).toHaveLength(6)
})

test('markup in a record is shown as text', async () => {
  const text = '</script><img src=x onerror=console.log(1)>'
  const report = await evaluateChecks([
    { check_id: text, status: 'fail', name: text, subject: text, owner: text, message: text }
  ])
  const { page, unexpectedEvents, getTexts } = await openReport(report)
  await page.click('.check')
  await page.select('[name=owner]', text)
  expect(await getTexts('.check td')).toEqual(['Blocker', 'custom', text, text, '', text, text])
  expect([await getTexts('img'), unexpectedEvents]).toEqual([[], []])
})

test('with 20,000 checks on 4,000 datasets, it renders one page, and finds any of them', async () => {
  const checks = Array.from({ length: 20_000 }, (_, index) =>
    createRecord(`model_${index % 4000}.column_${index}`, index % 10 ? 'pass' : 'fail', {
      owner: `team_${index % 7}`
    })
  )
  const { page, unexpectedEvents, getSubjects, getPageStatus } = await openReport(
    await evaluateChecks(checks)
  )
  expect(await getPageStatus()).toBe('Showing 25 of 20,000')
  // The number of visible rows determines the layout time.
  expect(await page.$$eval('tr', (rows) => rows.filter((row) => row.checkVisibility()).length)).toBeLessThan(
    50
  )
  await page.click('.chip.blockers')
  expect(await getPageStatus()).toBe('Showing 25 of 2,000')
  await page.click('#clear')
  await page.type('[name=search]', 'column_19999')
  expect(await getSubjects()).toEqual(['model_3999.column_19999'])
  expect(unexpectedEvents).toEqual([])
})
