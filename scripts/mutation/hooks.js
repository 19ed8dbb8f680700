import { registerHooks } from 'node:module'

const JEST_SHIM_URL = import.meta.resolve('./jest-globals.js')
const FAST_CHECK_SHIM_URL = import.meta.resolve('./fast-check.js')

/** Maps the URL of a module to the URLs of the modules that import it. */
const importersByUrl = new Map()
let reloadedUrls = new Set()

function redirectImport(specifier, { parentURL }) {
  if (specifier === '@jest/globals') return JEST_SHIM_URL
  if (specifier.endsWith('/cleanup.ts') && new URL(specifier, parentURL).href.includes('/__tests__/support/'))
    return JEST_SHIM_URL
  if (specifier === 'fast-check' && parentURL !== FAST_CHECK_SHIM_URL) return FAST_CHECK_SHIM_URL
  return specifier
}

registerHooks({
  resolve(specifier, context, next) {
    const result = next(redirectImport(specifier, context), context)
    const [parentUrl, query] = context.parentURL?.split('?') ?? []
    importersByUrl.set(result.url, (importersByUrl.get(result.url) ?? new Set()).add(parentUrl))
    return query && reloadedUrls.has(result.url) ? { ...result, url: `${result.url}?${query}` } : result
  }
})

/** Makes an import with a query string evaluate `url` again, and each module that depends on it. */
export function markForReload(url) {
  reloadedUrls = new Set([url])
  for (const reloadedUrl of reloadedUrls)
    for (const importer of importersByUrl.get(reloadedUrl) ?? []) reloadedUrls.add(importer)
}
