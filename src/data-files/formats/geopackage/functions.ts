import { DataFileError } from '../../errors.ts'
import type { Database } from '../sqlite/driver.ts'
import { Geometry, GEOMETRY_TYPES, toDataView } from './geometry.ts'

type GeometryFunction = (geometry: Geometry) => string | number | null

const createBoundsFunction =
  (property: 'minX' | 'minY' | 'maxX' | 'maxY'): GeometryFunction =>
  (geometry) =>
    geometry.isEmpty ? null : geometry[property]

const GEOMETRY_FUNCTIONS: Record<string, GeometryFunction> = {
  ST_MinX: createBoundsFunction('minX'),
  ST_MaxX: createBoundsFunction('maxX'),
  ST_MinY: createBoundsFunction('minY'),
  ST_MaxY: createBoundsFunction('maxY'),
  ST_IsEmpty: ({ isEmpty }) => Number(isEmpty),
  ST_SRID: ({ srsId }) => srsId,
  ST_GeometryType: ({ type }) => GEOMETRY_TYPES[type] ?? null
}

export function addGeometryFunctions(database: Database): void {
  const geometry = new Geometry()
  for (const [name, computeResult] of Object.entries(GEOMETRY_FUNCTIONS)) {
    database.function(name, { deterministic: true }, (blob) => {
      if (blob === null) return null
      if (ArrayBuffer.isView(blob) && geometry.decodeBlob(toDataView(blob))) return computeResult(geometry)
      // Returning NULL would make the comparison false, and the test would pass.
      throw new DataFileError(`The argument of ${name} is not a GeoPackage geometry. Check "query"`)
    })
  }
}
