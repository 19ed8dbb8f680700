import { type Database, hasTable, isQueryableTable, quoteIdentifier } from '../sqlite/driver.ts'
import type { TableSchema } from '../sqlite/schema.ts'
import { scanBlobs } from './blobs.ts'
import { Geometry } from './geometry.ts'
import { getSpatialIndexName, type Layer } from './layer.ts'

const TABLE_CONDITION = 'lower(table_name) = lower(?)'

/** Computes both from the geometries, because the existing index and extent may be stale. */
async function rebuildIndexAndExtent(database: Database, schema: TableSchema, layer: Layer): Promise<void> {
  const indexName = quoteIdentifier(getSpatialIndexName(layer))
  const isIndexed = isQueryableTable(database, getSpatialIndexName(layer))
  if (isIndexed)
    database.exec(
      `DROP TABLE ${indexName}; CREATE VIRTUAL TABLE ${indexName} USING rtree(id, minx, maxx, miny, maxy)`
    )
  const insertStatement = isIndexed
    ? database.prepare(`INSERT INTO ${indexName} VALUES (?, ?, ?, ?, ?)`)
    : undefined
  const geometry = new Geometry()
  let [west, south, east, north] = [Infinity, Infinity, -Infinity, -Infinity]
  await scanBlobs(database, schema, layer.column, (rowId, view, startOffset, endOffset) => {
    if (!geometry.decodeBlob(view, startOffset, endOffset) || geometry.isEmpty) return
    const { minX, minY, maxX, maxY } = geometry
    insertStatement?.run(rowId, minX, maxX, minY, maxY)
    west = Math.min(west, minX)
    south = Math.min(south, minY)
    east = Math.max(east, maxX)
    north = Math.max(north, maxY)
  })
  database
    .prepare(`UPDATE gpkg_contents SET min_x = ?, min_y = ?, max_x = ?, max_y = ? WHERE ${TABLE_CONDITION}`)
    .run(...[west, south, east, north].map((bound) => (west > east ? null : bound)), schema.name)
}

/** Updates the spatial index, extent, feature count and metadata references of a table after rows were deleted. */
export async function refreshRegistries(
  database: Database,
  schema: TableSchema,
  layer: Layer | undefined
): Promise<void> {
  const { name, rowidAlias } = schema
  if (layer) await rebuildIndexAndExtent(database, schema, layer)
  if (hasTable(database, 'gpkg_ogr_contents')) {
    const rowCountQuery = `(SELECT count(*) FROM ${quoteIdentifier(name)})`
    database
      .prepare(`UPDATE gpkg_ogr_contents SET feature_count = ${rowCountQuery} WHERE ${TABLE_CONDITION}`)
      .run(name)
  }
  if (rowidAlias && hasTable(database, 'gpkg_metadata_reference')) {
    const isDeleted = `row_id_value IS NOT NULL AND row_id_value NOT IN (SELECT ${rowidAlias} FROM ${quoteIdentifier(name)})`
    database
      .prepare(`DELETE FROM gpkg_metadata_reference WHERE ${TABLE_CONDITION} AND ${isDeleted}`)
      .run(name)
  }
}
