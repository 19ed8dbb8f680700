import {
  type DataFormatId,
  findFormatByExtension,
  type OpenOptions,
  type Snapshot
} from '../../../model/data-format.ts'
import type { StructureCheckResult, Table, TableSet } from '../../../model/data-table.ts'
import { QueryProcess } from '../../query-process/index.ts'
import { isBlockingFailure } from '../../structure.ts'
import { checkConformance } from '../geopackage/conformance.ts'
import { readLayers } from '../geopackage/layer.ts'
import { checkRegistries, detectGeoPackage } from '../geopackage/registries.ts'
import { openReadOnlyDatabase } from './connect.ts'
import { hasSqliteSignature, isCorruptionError } from './driver.ts'
import {
  checkForeignKeys,
  createCorruptionFailure,
  createSignatureFailure,
  startIntegrityCheck
} from './integrity.ts'
import { listDataTables } from './schema.ts'
import { createDatabaseTable } from './table.ts'

export async function openDatabaseTables(
  { path, header, policy }: Snapshot,
  options: OpenOptions
): Promise<TableSet & { formatId?: DataFormatId }> {
  const hasGeoPackageExtension = findFormatByExtension(policy.publish ?? policy.path) === 'geopackage'
  let isGeoPackage = hasGeoPackageExtension
  let structureResults: StructureCheckResult[] = [{ name: 'integrity' }]
  let tables: Table[] = []
  const createTableSet = (): Omit<Awaited<ReturnType<typeof openDatabaseTables>>, typeof Symbol.dispose> => ({
    formatId: isGeoPackage ? 'geopackage' : undefined,
    structureResults,
    tables,
    openSqlConnection: (test) =>
      Promise.resolve(openReadOnlyDatabase(path, test.spatialite ?? policy.spatialite))
  })
  if (!hasSqliteSignature(header))
    return {
      ...createTableSet(),
      structureResults: [createSignatureFailure(isGeoPackage)],
      [Symbol.dispose]: () => undefined
    }

  using resources = new DisposableStack()
  const database = resources.use(openReadOnlyDatabase(path, policy.spatialite))
  const isIntact = startIntegrityCheck(database, path, resources.use(new QueryProcess()))
  const isStructureValid = (): boolean => !structureResults.some(isBlockingFailure)
  try {
    database.exec('BEGIN')
    if (detectGeoPackage(database)) isGeoPackage = true
    if (isGeoPackage) structureResults.push(checkRegistries(database))
    if (isStructureValid()) structureResults.push(checkForeignKeys(database, isGeoPackage))
    if (isStructureValid()) {
      const schemas = listDataTables(database, isGeoPackage)
      const layers = isGeoPackage ? readLayers(database) : undefined
      if (layers) structureResults.push(checkConformance(database, hasGeoPackageExtension, schemas, layers))
      tables = schemas.map((schema) =>
        createDatabaseTable(database, schema, layers?.get(schema.name.toLowerCase()), options)
      )
    }
  } catch (error) {
    structureResults = [createCorruptionFailure(isGeoPackage)]
    if (!isCorruptionError(error) && (await isIntact())) throw error
  }
  const openResources = resources.move()
  return {
    ...createTableSet(),
    async detectCorruption() {
      options.onProgress('integrity')
      return (await isIntact()) ? undefined : createCorruptionFailure(isGeoPackage)
    },
    [Symbol.dispose]: () => openResources.dispose()
  }
}
