// Derives the published JSON Schemas and the precompiled validators from the definitions in src/model,
// and turns the HTML report's script and style, the dbt macros and the query process into modules.
import { createHash } from 'node:crypto'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { transformSync } from '@swc/core'
import { Ajv, type Options } from 'ajv'
import standalone from 'ajv/dist/standalone/index.js'
import { buildSync } from 'esbuild'
import { customCheckSchema, customDatasetSchema, customFileSchema } from '../src/model/custom.ts'
import { manifestSchema } from '../src/model/manifest.ts'
import { policySchema } from '../src/model/policy-schema.ts'
import { ratchetSchema } from '../src/model/ratchet.ts'
import { reportSchema } from '../src/model/report-schema.ts'
import { stateSchema } from '../src/model/state.ts'

function writeSchema(name: string, schema: object): void {
  const document = { $schema: 'http://json-schema.org/draft-07/schema#', ...schema }
  writeFileSync(`schemas/${name}.schema.json`, `${JSON.stringify(document, null, 2)}\n`)
}

/** CommonJS, because ajv's ES module output still calls require(). */
function compileValidators(name: string, schemas: Record<string, object>, options: Options = {}): void {
  const ajv = new Ajv({
    code: { source: true },
    allowUnionTypes: true,
    strictTuples: false,
    schemas,
    ...options
  })
  const names = Object.fromEntries(Object.keys(schemas).map((key) => [key, key]))
  writeFileSync(`src/generated/${name}.cjs`, standalone(ajv, names))
}

function embedHtmlAssets(): void {
  // A browser hashes the text with its line ends normalised.
  const readAsset = (name: string): string =>
    readFileSync(`src/reporters/html/browser/${name}`, 'utf8').replaceAll('\r\n', '\n')
  const computeCspHash = (text: string): string =>
    `sha256-${createHash('sha256').update(text).digest('base64')}`
  const style = readAsset('page.css')
  const { code: script } = transformSync(readAsset('page.ts'), {
    jsc: { parser: { syntax: 'typescript' }, target: 'es2022' }
  })
  const assets = { script, scriptHash: computeCspHash(script), style, styleHash: computeCspHash(style) }
  writeFileSync('src/generated/html.cjs', `module.exports = ${JSON.stringify(assets)}\n`)
}

/** ncc builds one entry point per directory, so a child process or a worker gets its program as a string. */
function bundleProgram(entryPoint: string): string {
  const { outputFiles } = buildSync({
    entryPoints: [entryPoint],
    bundle: true,
    minify: true,
    platform: 'node',
    target: 'node24',
    write: false
  })
  return JSON.stringify(outputFiles[0]?.text)
}

embedHtmlAssets()
writeFileSync(
  'src/generated/query-process.cjs',
  `module.exports = ${bundleProgram('src/data-files/query-process/child.ts')}\n`
)
for (const [name, directory] of Object.entries({
  csv: 'data-files/formats/csv/worker',
  json: 'readers/shared/json-worker'
}))
  writeFileSync(
    `src/generated/${name}-worker.cjs`,
    `module.exports = { source: ${bundleProgram(`src/${directory}/thread.ts`)} }\n`
  )
writeFileSync(
  'src/generated/dbt-macros.cjs',
  `module.exports = ${JSON.stringify(readFileSync('dbt/dq_gate.sql', 'utf8'))}\n`
)
mkdirSync('schemas', { recursive: true })
writeSchema('custom', customFileSchema)
writeSchema('policy', policySchema)
writeSchema('ratchet', ratchetSchema)
writeSchema('state', stateSchema)
writeSchema('manifest', manifestSchema)
writeSchema('report', reportSchema)
compileValidators('custom', { check: customCheckSchema, dataset: customDatasetSchema })
compileValidators(
  'policy',
  { policy: policySchema, ratchet: ratchetSchema },
  { allErrors: true, verbose: true, messages: false }
)
compileValidators('manifest', { manifest: manifestSchema })
compileValidators('report', { report: reportSchema }, { removeAdditional: true })
compileValidators('state', { state: stateSchema })
