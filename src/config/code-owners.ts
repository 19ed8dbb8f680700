import type { SourceLocation } from '../model/location.ts'

/** In GitHub's order of precedence, relative to the repository root. */
export const CODE_OWNERS_PATHS = ['.github/CODEOWNERS', 'CODEOWNERS', 'docs/CODEOWNERS']

/** `@user`, `@organization/team` or an email address. */
const OWNER = /^(@[\w.-]+(\/[\w.-]+)*|[^\s@]+@[^\s@]+)$/
const UNSUPPORTED_PATTERN = /^(!|\\#)|\[.*\]/
const WILDCARDS: Record<string, string> = { '*': '[^/]*', '?': '[^/]' }

export interface CodeOwner {
  owner: string
  location: SourceLocation
}

const compileSegment = (segment: string): string =>
  segment.replace(
    /\\(.)|\*+|[^\w]/gu,
    (token, escaped?: string) =>
      WILDCARDS[token.charAt(0)] ?? (escaped ?? token).replace(/[$()*+.?[\\\]^{|}]/, '\\$&')
  )

/** Follows gitignore, except that a final `/*` does not match inside subdirectories. */
function compileOwnerPattern(pattern: string): RegExp {
  const segments = pattern.split('/').filter(Boolean)
  const isAnchored = pattern.slice(0, -1).includes('/')
  const body = segments
    .map((segment, index) => {
      const isLast = index === segments.length - 1
      return segment === '**' && !isLast ? '(?:.*/)?' : compileSegment(segment) + (isLast ? '' : '/')
    })
    .join('')
  const suffix = pattern.endsWith('/') ? '/' : pattern.endsWith('/*') ? '$' : '(?:/|$)'
  return new RegExp(`${isAnchored ? '^' : '(?:^|/)'}${body}${suffix}`)
}

/** Returns a lookup of the first owner on the last line that matches a repository path. Invalid lines are skipped. */
export function parseCodeOwners(file: string, text: string): (path: string) => CodeOwner | undefined {
  const rules = text.split('\n').flatMap((line, index) => {
    const [pattern, ...owners] = line.replace(/(^|\s)#.*/s, '').match(/(?:\\.|\S)+/g) ?? []
    if (!pattern || UNSUPPORTED_PATTERN.test(pattern) || !owners.every((owner) => OWNER.test(owner)))
      return []
    return { expression: compileOwnerPattern(pattern), owner: owners[0], location: { file, line: index + 1 } }
  })
  return (path) => {
    const rule = rules.findLast(({ expression }) => expression.test(path))
    return rule?.owner === undefined ? undefined : { owner: rule.owner, location: rule.location }
  }
}
