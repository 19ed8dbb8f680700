import { existsSync, globSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from '@jest/globals'
import { ROOT } from '../support/process.ts'

const readFile = (path) => readFileSync(join(ROOT, path), 'utf8')
const stripCodeBlocks = (text) => text.replace(/^ *```[^]*?^ *```/gm, '')
const PAGES = globSync(['*.md', 'docs/**/*.md', 'examples/*/README.md'], { cwd: ROOT })

/** Returns the anchors that GitHub generates for the headings of `page`. */
const listAnchors = (page) =>
  [...stripCodeBlocks(readFile(page)).matchAll(/^#+ (.+)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\p{L}\w -]/gu, '')
      .replaceAll(' ', '-')
  )

/** Returns the relative links of a Markdown text, with paths from the repository's root. */
const listLinks = (page, text = readFile(page)) =>
  [...stripCodeBlocks(text).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].map(([, path, anchor]) => ({
    path: path ? join(dirname(page), path) : page,
    anchor
  }))

const listDocsReferences = (text) =>
  [...text.matchAll(/\b(docs\/[\w/-]+\.md)#?([\w-]*)/g)].map(([, path, anchor]) => ({ path, anchor }))

const isBroken = ({ path, anchor }) =>
  !existsSync(join(ROOT, path)) || (anchor !== '' && !listAnchors(path).includes(anchor))

test.each(PAGES)('the links in %s resolve', (page) => expect(listLinks(page).filter(isBroken)).toEqual([]))

test('the references to docs/ in source code, scripts and examples resolve', () => {
  const references = globSync(
    ['{src,scripts}/**/*.ts', 'examples/{.,*}/*.{yml,py}', 'dbt/*.sql', 'schemas/*.json', 'action.yml'],
    { cwd: ROOT }
  ).flatMap((file) => listDocsReferences(readFile(file)).map((reference) => ({ file, ...reference })))
  expect(references.map(({ file }) => file)).toContain(join('src/platforms/github/comment.ts'))
  expect(references.filter(isBroken)).toEqual([])
})

test('the README links to every page in docs/', () => {
  const linkedPaths = listLinks('README.md').map(({ path }) => path)
  expect(PAGES.filter((page) => page.startsWith('docs') && !linkedPaths.includes(page))).toEqual([])
})

test('a missing page or anchor is detected', () => {
  const text = '[a](policy.md#rules) [b](policy.md#absent) [c](absent.md) [d](#absent)'
  expect(listLinks('docs/inputs.md', text).map(isBroken)).toEqual([false, true, true, true])
  expect(listDocsReferences('See docs/policy.md#rules, or docs/absent.md.').map(isBroken)).toEqual([
    false,
    true
  ])
})
