// Renders docs/comment.png: the comment on a pull request to examples/shop, in GitHub's style.
import { readFileSync, writeFileSync } from 'node:fs'
import { micromark } from 'micromark'
import { gfm, gfmHtml } from 'micromark-extension-gfm'
import { COMMENT_BYTES, renderMarkdown } from '../../src/reporters/markdown/index.ts'
import { openBrowser } from '../browser.ts'
import { SHOP_LINKS, buildPullRequestReport } from './shop.ts'

const OUTPUT_PATH = 'docs/comment.png'
const MAX_BYTES = 200_000
/** About the width of a comment on a pull request. */
const WIDTH = 880

const markdown = renderMarkdown(await buildPullRequestReport(), { maxBytes: COMMENT_BYTES, ...SHOP_LINKS })
const body = micromark(markdown, {
  allowDangerousHtml: true,
  extensions: [gfm()],
  htmlExtensions: [gfmHtml()]
})
const theme = readFileSync(
  new URL(import.meta.resolve('github-markdown-css/github-markdown-light.css')),
  'utf8'
)
const document = `<!doctype html><meta charset="utf-8"><style>${theme}
  body { margin: 0; border: 1px solid #d1d9e0; border-radius: 6px; overflow: hidden; background: #fff }
  .markdown-body { padding: 16px; font-size: 14px }
  .author { padding-block: 8px; border-bottom: 1px solid #d1d9e0; background: #f6f8fa; color: #59636e }
  .author b { color: #1f2328 }
  .title { padding-block: 12px; border-bottom: 1px solid #d1d9e0; font-size: 20px }
  .title span { color: #59636e }
  html { background: #0000 }
</style>
<div class="markdown-body title">Add voucher refunds to payments <span>#128</span></div>
<div class="markdown-body author"><b>github-actions</b> commented</div>
<div class="markdown-body">${body}</div>`

await using browser = await openBrowser()
const page = await browser.newPage()
await page.setViewport({ width: WIDTH, height: 1, deviceScaleFactor: 1.5 })
await page.setContent(document)
const screenshot = await page.screenshot({ fullPage: true, omitBackground: true })
if (screenshot.length > MAX_BYTES)
  throw new Error(`The screenshot has ${screenshot.length} bytes, expected at most ${MAX_BYTES}.`)
writeFileSync(OUTPUT_PATH, screenshot)
console.log(`${OUTPUT_PATH}: ${screenshot.length} bytes`)
