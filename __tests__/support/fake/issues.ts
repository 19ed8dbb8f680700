import { NOT_FOUND, paginateItems, createErrorResponse, createUser } from './api.ts'
import { validateBody } from './pulls.ts'

const MAX_TITLE = 256
const MAX_ASSIGNEES = 10

/** `github.issues` is oldest first. Only `github.assignable` can be assigned. `github.now` dates each change. */
export function addIssues(github) {
  github.issues = []
  github.assignable = ['octocat', 'hubot']
  const canAssign = (login) => github.assignable.includes(login)
  const findIssue = ({ number }) => github.issues.find((issue) => issue.number === Number(number))

  function validateIssue({ title, body, assignees = [] }) {
    if (title !== undefined && (title.trim() === '' || title.length > MAX_TITLE))
      return createErrorResponse(422, 'Validation Failed: title')
    if (assignees.length > MAX_ASSIGNEES || !assignees.every(canAssign))
      return createErrorResponse(422, 'Validation Failed: assignees')
    return validateBody(body)
  }
  const updateIssue = (issue, { assignees, ...fields }) =>
    Object.assign(issue, fields, assignees && { assignees: assignees.map(createUser) }, {
      updated_at: new Date(github.now ?? Date.now()).toISOString()
    })
  github.addIssue = (login, fields) => {
    const issue = {
      number: 100 + github.issues.length,
      state: 'open',
      user: createUser(login),
      assignees: []
    }
    github.issues.push(updateIssue(issue, fields))
    return issue
  }

  github.rest('GET /issues', (request) => {
    const { state = 'open', creator, since = '' } = request.query
    const isListed = (issue) =>
      [issue.state, 'all'].includes(state) &&
      [issue.user.login, undefined].includes(creator) &&
      issue.updated_at >= since
    return paginateItems(request, github.issues.filter(isListed).reverse())
  })
  github.rest(
    'POST /issues',
    ({ body, caller }) =>
      validateIssue({ title: '', ...body }) ?? { status: 201, body: github.addIssue(caller.login, body) }
  )
  github.rest('PATCH /issues/:number', ({ params, body }) =>
    findIssue(params) ? (validateIssue(body) ?? { body: updateIssue(findIssue(params), body) }) : NOT_FOUND
  )
  // Unlike the two above, this endpoint ignores invalid assignees.
  github.rest('POST /issues/:number/assignees', ({ params, body }) => {
    const issue = findIssue(params)
    const assignees = [...issue.assignees.map(({ login }) => login), ...body.assignees.filter(canAssign)]
    return { status: 201, body: updateIssue(issue, { assignees }) }
  })
}
