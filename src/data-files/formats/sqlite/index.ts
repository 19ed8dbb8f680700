import { type DataFormat, findContainerByExtension } from '../../../model/data-format.ts'
import { DataFileError } from '../../errors.ts'
import { hasSqliteSignature, isBusyError } from './driver.ts'
import { sqliteJournal } from './journal.ts'

/** Also handles GeoPackage, which can be distinguished from plain SQLite only by querying the database. */
export const sqliteFormat: DataFormat = {
  id: 'sqlite',
  detectFormat: (path, header) => hasSqliteSignature(header) || findContainerByExtension(path) === 'sqlite',
  async openTables(snapshot, options) {
    const { openDatabaseTables } = await import('./table-set.ts')
    try {
      return await openDatabaseTables(snapshot, options)
    } catch (error) {
      if (!isBusyError(error)) throw error
      throw new DataFileError(
        'Another process is writing the database. Run the gate after the write completes'
      )
    }
  },
  partitionRows: async (snapshot, rejectedRows, paths) =>
    (await import('./partition.ts')).partitionDatabase(snapshot, rejectedRows, paths),
  journal: sqliteJournal
}
