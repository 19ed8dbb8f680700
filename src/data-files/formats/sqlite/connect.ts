import { DataFileError } from '../../errors.ts'
import { addGeometryFunctions } from '../geopackage/functions.ts'
import { type Database, openDatabase } from './driver.ts'

export function openReadOnlyDatabase(path: string, useSpatialite = false): Database {
  const database = openDatabase(path, { readOnly: true, allowExtension: useSpatialite })
  if (!useSpatialite) {
    addGeometryFunctions(database)
    return database
  }
  try {
    database.loadExtension('mod_spatialite')
  } catch {
    database.close()
    throw new DataFileError(
      'SpatiaLite could not be loaded. Install mod_spatialite on the library path, or remove "spatialite"'
    )
  }
  database.enableLoadExtension(false)
  // Without this mode, SpatiaLite's functions return NULL or -1 for a GeoPackage geometry, and a test would pass.
  database.exec('SELECT EnableGpkgAmphibiousMode()')
  return database
}
