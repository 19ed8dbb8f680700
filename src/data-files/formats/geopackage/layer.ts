import type { ScanHandlers, StructureCheckCode, StructureCheckResult } from '../../../model/data-table.ts'
import { formatCount } from '../../../util/format.ts'
import { FailingRowCounter, formatTableRowIds, type RowIdFormat } from '../../structure.ts'
import { type Database, hasTable, selectRows } from '../sqlite/driver.ts'
import type { TableSchema } from '../sqlite/schema.ts'
import { scanBlobs } from './blobs.ts'
import { Geometry, GEOMETRY_TYPES, isSubtypeOf } from './geometry.ts'

/** A row of `gpkg_geometry_columns`. */
export interface Layer {
  table: string
  column: string
  type: string
  srsId: number
  z: number
  m: number
}

/** The keys are table names in lower case. */
export function readLayers(database: Database): Map<string, Layer> {
  if (!hasTable(database, 'gpkg_geometry_columns')) return new Map()
  const layers = selectRows<Layer>(
    database,
    'SELECT table_name AS "table", column_name AS "column", geometry_type_name AS type, srs_id AS srsId, z, m FROM gpkg_geometry_columns'
  )
  return new Map(layers.map((layer) => [layer.table.toLowerCase(), layer]))
}

export const getSpatialIndexName = ({ table, column }: Layer): string => `rtree_${table}_${column}`

interface GeometryScanOptions extends Pick<ScanHandlers, 'onBounds'> {
  rowIdFormat: RowIdFormat
  onScanned: (geometryCount: number) => void
}

/** Decodes every geometry, because SQLite's integrity check does not detect a truncated blob. */
export async function checkGeometries(
  database: Database,
  schema: TableSchema,
  layer: Layer,
  { rowIdFormat, onScanned, onBounds }: GeometryScanOptions
): Promise<StructureCheckResult[]> {
  const undecodableRows = new FailingRowCounter()
  const wrongSrsRows = new FailingRowCounter()
  const wrongTypeRows = new FailingRowCounter()
  const wrongFlagRows = new FailingRowCounter()
  const declaredType = Math.max(0, GEOMETRY_TYPES.indexOf(layer.type.toUpperCase()))
  const geometry = new Geometry()
  const checkBlob = (rowId: number, view: DataView, startOffset: number, endOffset: number): void => {
    if (!geometry.decodeBlob(view, startOffset, endOffset)) return undecodableRows.addRow(rowId)
    if (geometry.srsId !== layer.srsId) wrongSrsRows.addRow(rowId)
    if (!isSubtypeOf(geometry.type, declaredType)) wrongTypeRows.addRow(rowId)
    if (geometry.isEmpty !== geometry.isFlaggedEmpty) wrongFlagRows.addRow(rowId)
    if (!geometry.isEmpty) onBounds?.(rowId, geometry)
  }
  await scanBlobs(database, schema, layer.column, checkBlob, onScanned)

  const createResult = (
    name: StructureCheckCode,
    { rowIds, totalCount }: FailingRowCounter,
    description: string,
    requirement: number,
    fix: string
  ): StructureCheckResult => {
    if (totalCount === 0) return { name, table: schema.name }
    const cause = `Found ${formatCount(totalCount, 'geometry', 'geometries')} ${description}`
    const errorMessage = `${cause} (${formatTableRowIds(rowIdFormat, rowIds, totalCount)}; OGC requirement ${requirement}). ${fix}`
    return { name, table: schema.name, errorMessage, failureCount: totalCount }
  }
  return [
    createResult('geometry encoding', undecodableRows, 'that cannot be decoded', 19, 'Write the layer again'),
    createResult(
      'geometry srs',
      wrongSrsRows,
      `outside the layer's SRS ${layer.srsId}`,
      33,
      'Reproject the layer'
    ),
    createResult(
      'geometry type',
      wrongTypeRows,
      `not of type ${GEOMETRY_TYPES[declaredType]}`,
      32,
      'Convert them, or declare a supertype'
    ),
    {
      ...createResult(
        'empty flag',
        wrongFlagRows,
        'with the wrong empty flag',
        152,
        'Write the layer with a newer tool'
      ),
      isAdvisory: true
    }
  ]
}
