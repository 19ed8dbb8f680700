// Replaces undici in the bundle (see "paths" in tsconfig.json). The toolkit imports it in every run that calls
// GitHub, but uses it here only for a proxy. This defers loading it until first use.
const loadUndici = () => require('../node_modules/undici')

for (const name of ['ProxyAgent', 'fetch'])
  Object.defineProperty(exports, name, { enumerable: true, get: () => loadUndici()[name] })
