import { NOT_FOUND, paginateItems } from './api.ts'

const FILES_PER_COMMIT_PAGE = 300
const MAX_COMPARED_FILES = 300
const MAX_LISTED_FILES = 3000

/**
 * `github.changes` describes the pull request under test. `files` are paths or GitHub's diff entries, and `baseFiles`
 * maps a path to its text in the commit `base`. Every commit is a merge of `head` into `firstParent`, or into `base`.
 */
export function addCommits(github) {
  github.changes = { base: 'b'.repeat(40), head: 'a'.repeat(40), files: [], baseFiles: {} }
  const listFiles = (limit) =>
    github.changes.files
      .slice(0, limit)
      .map((file) => (typeof file === 'string' ? { filename: file, status: 'modified' } : file))

  github.rest('GET /commits/:sha', ({ params, query, url }) => {
    const { base, head, firstParent = base } = github.changes
    const files = listFiles(MAX_LISTED_FILES)
    const page = Number(query.page ?? 1)
    const nextUrl = new URL(url)
    nextUrl.searchParams.set('page', page + 1)
    return {
      headers: page * FILES_PER_COMMIT_PAGE < files.length ? { link: `<${nextUrl}>; rel="next"` } : {},
      body: {
        sha: params.sha,
        parents: [{ sha: firstParent }, { sha: head }],
        files: files.slice((page - 1) * FILES_PER_COMMIT_PAGE, page * FILES_PER_COMMIT_PAGE)
      }
    }
  })
  github.rest('GET /compare/:range', () => ({ body: { files: listFiles(MAX_COMPARED_FILES) } }))
  github.rest('GET /pulls/:number/files', (request) => paginateItems(request, listFiles(MAX_LISTED_FILES)))
  github.rest('GET /contents/*', ({ path, query }) => {
    const text = github.changes.baseFiles[path.replace(/^.*?\/contents\//, '')]
    if (text === undefined || query.ref !== github.changes.base) return NOT_FOUND
    return { headers: { 'content-type': 'application/vnd.github.raw+json; charset=utf-8' }, body: text }
  })
}
