import { NOT_FOUND, paginateItems, createErrorResponse, REPOSITORY, createUser } from './api.ts'

export const PULL_NUMBER = 7

const MAX_CHARACTERS = 65_536

export function validateBody(body) {
  if (typeof body !== 'string' || body.trim() === '') return createErrorResponse(422, 'Body cannot be blank')
  if (body.length > MAX_CHARACTERS)
    return createErrorResponse(422, 'Body is too long (maximum is 65536 characters)')
}

/** `github.pulls` maps a number to its pull request; `github.comments` is oldest first. */
export function addPulls(github) {
  let nextId = 1000
  github.pulls = new Map()
  github.comments = []
  github.setHead = (sha, number = PULL_NUMBER) =>
    github.pulls.set(number, {
      number,
      state: 'open',
      head: { sha, ref: 'feature' },
      base: { ref: 'main', sha: 'b'.repeat(40) }
    })
  github.addComment = (login, body, issue = PULL_NUMBER) => {
    github.comments.push({ id: nextId++, issue, body, user: createUser(login) })
    return github.comments.at(-1)
  }

  /** An open pull request from a branch of this repository, or of a fork. */
  github.openPull = ({
    number = PULL_NUMBER,
    sha,
    repository = REPOSITORY,
    branch = 'feature',
    base = 'main'
  }) =>
    github.pulls.set(number, {
      number,
      state: 'open',
      head: { sha, ref: branch, repo: { full_name: repository } },
      base: { ref: base, sha: 'b'.repeat(40) }
    })

  github.rest('GET /pulls', (request) => {
    const { state = 'open', head: requestedHead } = request.query
    const getHeadLabel = ({ repo, ref }) => `${repo?.full_name.split('/')[0]}:${ref}`
    const pulls = [...github.pulls.values()]
    return paginateItems(
      request,
      pulls.filter(
        (pull) => pull.state === state && (!requestedHead || getHeadLabel(pull.head) === requestedHead)
      )
    )
  })
  github.rest('GET /pulls/:number', ({ params }) => {
    const pull = github.pulls.get(Number(params.number))
    return pull ? { body: pull } : NOT_FOUND
  })
  github.rest('GET /issues/:number/comments', (request) =>
    paginateItems(
      request,
      github.comments.filter(({ issue }) => issue === Number(request.params.number))
    )
  )
  github.rest(
    'POST /issues/:number/comments',
    ({ params, body, caller }) =>
      validateBody(body.body) ?? {
        status: 201,
        body: github.addComment(caller.login, body.body, Number(params.number))
      }
  )
  // As on GitHub, write access is enough to edit anyone's comment.
  github.rest('PATCH /issues/comments/:id', ({ params, body }) => {
    const comment = github.comments.find(({ id }) => id === Number(params.id))
    if (!comment) return NOT_FOUND
    return validateBody(body.body) ?? { body: Object.assign(comment, { body: body.body }) }
  })
  github.rest('DELETE /issues/comments/:id', ({ params }) => {
    const index = github.comments.findIndex(({ id }) => id === Number(params.id))
    if (index === -1) return NOT_FOUND
    github.comments.splice(index, 1)
    return { status: 204 }
  })
}
