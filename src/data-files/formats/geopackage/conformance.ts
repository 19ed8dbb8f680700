import type { StructureCheckResult } from '../../../model/data-table.ts'
import { type Database, hasTable, isQueryableTable, selectRows } from '../sqlite/driver.ts'
import { listTables, type TableSchema } from '../sqlite/schema.ts'
import { GEOMETRY_TYPES } from './geometry.ts'
import { getSpatialIndexName, type Layer } from './layer.ts'
import { findRuleViolations, type SpecViolation, summarizeViolations } from './registries.ts'

const COLUMN_TYPE =
  /^(BOOLEAN|(TINY|SMALL|MEDIUM)?INT|INTEGER|FLOAT|DOUBLE|REAL|(TEXT|BLOB) ?(\(\d+\))?|DATE|DATETIME)$/i

/** One trigger of each inner list is required. Version 1.4 replaced update1 and update3 with update5 to update7. */
const INDEX_TRIGGER_SUFFIXES = [
  ['insert'],
  ['delete'],
  ['update2'],
  ['update4'],
  ['update1', 'update6'],
  ['update3', 'update5']
]

function* findIndexViolations(database: Database, layer: Layer): Generator<SpecViolation> {
  const indexName = getSpatialIndexName(layer)
  if (!hasTable(database, indexName)) return
  const triggers = selectRows<{ name: string }>(
    database,
    "SELECT name FROM sqlite_schema WHERE type = 'trigger'"
  )
  const hasTrigger = (suffix: string): boolean =>
    triggers.some(({ name }) => name.toLowerCase() === `${indexName}_${suffix}`.toLowerCase())
  if (!INDEX_TRIGGER_SUFFIXES.every((alternatives) => alternatives.some(hasTrigger)))
    yield [77, `${layer.table} without the triggers that update its spatial index`]
}

function* findOrphanedIndexes(database: Database, layers: Map<string, Layer>): Generator<SpecViolation> {
  const expectedNames = new Set(layers.values().map((layer) => getSpatialIndexName(layer).toLowerCase()))
  for (const { name, type } of listTables(database)) {
    if (type !== 'virtual' || !/^rtree_/i.test(name)) continue
    if (!expectedNames.has(name.toLowerCase()))
      yield [77, `the orphaned spatial index ${name}, which has no layer`]
    else if (!isQueryableTable(database, name))
      yield [77, `the orphaned spatial index ${name}, whose storage tables are missing`]
  }
}

function* findTableViolations(
  { name, columns, isView }: TableSchema,
  layer: Layer | undefined
): Generator<SpecViolation> {
  for (const column of isView ? [] : columns) {
    const subject = `${name}.${column.name}`
    if (column.name.toLowerCase() !== layer?.column.toLowerCase()) {
      if (!COLUMN_TYPE.test(column.type)) yield [5, `${subject} of a type that GeoPackage does not define`]
    } else if (column.type.toUpperCase() !== layer.type.toUpperCase())
      yield [31, `${subject} with a declared type other than its registered type`]
  }
  if (!layer) return
  if (!GEOMETRY_TYPES.includes(layer.type)) yield [25, `${name} with an unknown geometry type name`]
  if (![0, 1, 2].includes(layer.z)) yield [27, `${name} with a z other than 0, 1 or 2`]
  if (![0, 1, 2].includes(layer.m)) yield [28, `${name} with an m other than 0, 1 or 2`]
}

/** Checks the requirements whose violation most GeoPackage readers tolerate. A failure is a warning. */
export function checkConformance(
  database: Database,
  hasGeoPackageExtension: boolean,
  schemas: TableSchema[],
  layers: Map<string, Layer>
): StructureCheckResult {
  const violations: SpecViolation[] = [
    ...schemas.flatMap((schema) => [...findTableViolations(schema, layers.get(schema.name.toLowerCase()))]),
    ...[...layers.values()].flatMap((layer) => [...findIndexViolations(database, layer)]),
    ...findOrphanedIndexes(database, layers),
    ...findRuleViolations(database, [
      [
        15,
        "gpkg_contents WHERE last_change NOT LIKE '____-__-__T__:__:__%Z'",
        'with a last_change not in ISO 8601'
      ]
    ])
  ]
  if (!hasGeoPackageExtension) violations.push([3, 'a file name that does not end in .gpkg'])
  if (selectRows(database, 'SELECT 1 FROM gpkg_spatial_ref_sys WHERE srs_id IN (-1, 0, 4326)').length < 3)
    violations.push([11, 'gpkg_spatial_ref_sys without all of -1, 0 and 4326'])
  return {
    ...summarizeViolations('conformance', violations, 'Strict readers may reject the file'),
    isAdvisory: true
  }
}
