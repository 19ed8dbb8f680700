// Usage: npm run bench [-- SECTION...]. Prints a Markdown table.
import { cpus } from 'node:os'
import { measureDbt, measureStartup } from './dbt.ts'
import { measureDelivery } from './delivery.ts'
import { measureGeoPackage } from './files.ts'
import { measureJunit } from './junit.ts'
import { getNodePath, readVersion } from './measure.ts'
import { measurePeakMemory } from './memory.ts'
import { measurePullRequest } from './pull-request.ts'
import { printHeader } from './report.ts'
import { measureScale } from './scale.ts'
import { measureLargeTables, measureTables } from './tables.ts'

const DEFAULT_SECTIONS: Record<string, () => Promise<void>> = {
  startup: measureStartup,
  dbt: measureDbt,
  junit: measureJunit,
  delivery: measureDelivery,
  'pull-request': measurePullRequest,
  memory: measurePeakMemory,
  scale: measureScale,
  files: measureGeoPackage,
  tables: measureTables
}
const SECTIONS: typeof DEFAULT_SECTIONS = { ...DEFAULT_SECTIONS, 'large-tables': measureLargeTables }

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(DEFAULT_SECTIONS)
const unknownName = names.find((name) => !Object.hasOwn(SECTIONS, name))
if (unknownName) {
  console.error(`Unknown section "${unknownName}". Expected one of ${Object.keys(SECTIONS).join(', ')}.`)
  process.exit(2)
}
console.log(`conda-forge's Node ${readVersion(getNodePath())} on ${cpus().length} x ${cpus()[0]?.model}.\n`)
printHeader()
for (const name of names) {
  const startTime = performance.now()
  await SECTIONS[name]?.()
  // Not on a terminal, where it would interrupt the table.
  if (!process.stdout.isTTY) console.error(`${name}: ${Math.round((performance.now() - startTime) / 1000)} s`)
}
