import type { Check } from '../../model/check.ts'

export interface CheckIdParts {
  resourceType: string
  packageName: string
  nameParts: string[]
}

/** Splits an id of the form dbt.<resource type>.<package>.<name parts>. */
export function parseCheckId(check: Check): CheckIdParts {
  const [, resourceType = '', packageName = '', ...nameParts] = (check.repeat_of ?? check.check_id).split('.')
  return { resourceType, packageName, nameParts }
}

/** Returns the name in the id, without the hash that ends a generic test's id. */
export const getTestName = (check: Check): string =>
  parseCheckId(check)
    .nameParts.join('.')
    .replace(/\.[\da-f]{10}$/, '')
