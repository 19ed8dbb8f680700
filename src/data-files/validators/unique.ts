import { getEncodedBatch } from '../encoded-batch.ts'
import { KeyStore } from './key-store.ts'
import { createRowTestResult, type RowValidator, type ValidatorContext } from './validator.ts'

export function createUniqueValidator({ table, columnIndexes }: ValidatorContext): RowValidator {
  const keyStore = new KeyStore()
  return {
    onBatch(batch) {
      const { rowIds, columns } = getEncodedBatch(batch)
      const keyColumns = columnIndexes.map((columnIndex) => columns[columnIndex] ?? [])
      keyStore.addKeys(keyColumns, rowIds)
    },
    getResult() {
      const duplicateRowIds = keyStore.findDuplicateRowIds()
      keyStore.clear()
      return createRowTestResult(duplicateRowIds, table, ['is a duplicate', 'are duplicates'])
    }
  }
}
