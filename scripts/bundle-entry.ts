// Usage: node scripts/bundle-entry.ts ENTRY OUTPUT_DIRECTORY. Builds src/ENTRY/index.ts with ncc.
import { mkdirSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join, resolve } from 'node:path'
import { transformSync } from 'esbuild'

interface Bundle {
  code: string
  assets: Record<string, { source: string | Buffer }>
}

const require = createRequire(import.meta.url)
const ncc = require('@vercel/ncc') as (path: string, options: object) => Promise<Bundle>

const EMPTY_MODULE = 'empty.js'

/** The toolkit imports these at load time, for functions that the action does not call. */
const UNUSED_IMPORTS = [
  // `getIDToken`, `summary` and `platform.getDetails` of @actions/core, which would load more of Node at start-up.
  './oidc-utils.js',
  './summary.js',
  '@actions/exec',
  // `downloadArtifact` and the `findBy` option of @actions/artifact.
  'unzip-stream',
  '@octokit/plugin-retry',
  // The other formats and the glob methods of its zip writer.
  'tar-stream',
  'buffer-crc32',
  'glob',
  ...['difference', 'flatten', 'isPlainObject', 'union'].map((name) => `lodash/${name}`),
  'readdir-glob'
]

/** Maps an import to the file that replaces it, relative to the action's directory. */
const ACTION_EXTERNALS = {
  ...Object.fromEntries(UNUSED_IMPORTS.map((name) => [name, `./${EMPTY_MODULE}`])),
  // A copy of Node's streams, for browsers.
  'readable-stream': 'node:stream',
  // Required by lazy-undici.cjs. In a chunk, it would be compiled in every run that calls GitHub.
  '../node_modules/undici': './undici/index.js'
}

/** Azure's client tests each request body against `FormData`, and Node loads all of `fetch` to define that class. */
const ACTION_DEFINES = { FormData: 'undefined' }

/** ncc's own option minifies only the entry chunk. */
const minifyCode = (code: string, define: Record<string, string>): string =>
  transformSync(code, {
    minify: true,
    define,
    legalComments: 'none',
    // V8 builds the Unicode classes of a literal while it parses the file, even in a function that is never called.
    supported: { 'regexp-unicode-property-escapes': false }
  }).code

async function writeBundle(
  entryPath: string,
  directory: string,
  { externals = {}, define = {} } = {}
): Promise<void> {
  const { code, assets } = await ncc(entryPath, {
    // Node starts a CommonJS file faster than an ES module, and loads each chunk synchronously.
    esm: false,
    externals,
    transpileOnly: true,
    target: 'es2022',
    license: 'licenses.txt',
    cache: false,
    quiet: true
  })
  mkdirSync(directory, { recursive: true })
  for (const [name, { source }] of Object.entries(assets))
    writeFileSync(
      join(directory, name),
      name.endsWith('.js') ? minifyCode(source.toString(), define) : source
    )
  writeFileSync(join(directory, 'index.js'), minifyCode(code, define), {
    mode: code.startsWith('#!') ? 0o755 : 0o644
  })
  writeFileSync(join(directory, 'package.json'), '{ "type": "commonjs" }\n')
}

const [entry = '', outputDirectory = ''] = process.argv.slice(2)
await writeBundle(
  resolve(`src/${entry}/index.ts`),
  outputDirectory,
  entry === 'action' ? { externals: ACTION_EXTERNALS, define: ACTION_DEFINES } : {}
)
if (entry === 'action') {
  writeFileSync(join(outputDirectory, EMPTY_MODULE), '')
  await writeBundle(resolve('node_modules/undici/index.js'), join(outputDirectory, 'undici'))
}
