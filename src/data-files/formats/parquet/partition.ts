import type { SchemaElement } from 'hyparquet'
import { getMaxDefinitionLevel } from 'hyparquet/src/schema.js'
import type { PartitionPaths, RejectedRows, Snapshot } from '../../../model/data-format.ts'
import { memoizeByKey } from '../../../util/memoize.ts'
import { openParquetFile, toParquetError } from './file.ts'
import { getEntry, type LeafChunk, readLeafChunk } from './pages.ts'
import { createParquetWriter, type OutputChunk } from './writer.ts'

/** Keys that repeat the schema. A reader that trusts one would not see the added column of the quarantine. */
const SCHEMA_KEY =
  /^(?:ARROW:schema|org\.apache\.spark\.sql\.parquet\.row\.metadata|(?:parquet\.)?avro\.schema)$/

const createOutputChunk = (maxDefinitionLevel: number, values: unknown[] = []): OutputChunk => ({
  values,
  definitionLevels: [],
  repetitionLevels: [],
  maxDefinitionLevel
})

/** Splits by levels, so that a nested value is copied without being assembled. `rejectedFlags` is by row. */
function splitChunk(
  { values, definitionLevels, repetitionLevels }: LeafChunk,
  maxDefinitionLevel: number,
  rejectedFlags: boolean[]
): [kept: OutputChunk, rejected: OutputChunk] {
  const [kept, rejected] = [createOutputChunk(maxDefinitionLevel), createOutputChunk(maxDefinitionLevel)]
  const entryCount = maxDefinitionLevel > 0 ? definitionLevels.length : values.length
  let [rowIndex, valueIndex] = [-1, 0]
  for (let index = 0; index < entryCount; index++) {
    const [definitionLevel, repetitionLevel] = [definitionLevels[index], repetitionLevels[index]]
    if (!repetitionLevel) rowIndex++
    const target = rejectedFlags[rowIndex] ? rejected : kept
    target.values.push((definitionLevel ?? 0) === maxDefinitionLevel ? getEntry(values, valueIndex++) : null)
    if (definitionLevel !== undefined) target.definitionLevels.push(definitionLevel)
    if (repetitionLevel !== undefined) target.repetitionLevels.push(repetitionLevel)
  }
  if (rowIndex + 1 !== rejectedFlags.length)
    throw new RangeError('The column differs in length from its row group')
  return [kept, rejected]
}

/** Copies physical values, one column of one row group at a time. Both files have the schema of the source. */
export async function partitionParquet(
  snapshot: Snapshot,
  { failedTests, failedTestsColumn }: RejectedRows,
  { keptPath, rejectedPath }: PartitionPaths
): Promise<void> {
  using file = openParquetFile(snapshot.path)
  using keptWriter = createParquetWriter(keptPath, file)
  using rejectedWriter = rejectedPath ? createParquetWriter(rejectedPath, file) : undefined
  const { schema, row_groups: rowGroups, key_value_metadata: keyValues } = file.metadata
  const [root, ...elements] = schema as [SchemaElement, ...SchemaElement[]]
  const labelElement: SchemaElement = {
    name: failedTestsColumn,
    type: 'BYTE_ARRAY',
    repetition_type: 'REQUIRED',
    converted_type: 'UTF8',
    logical_type: { type: 'STRING' }
  }
  const encodeLabel = memoizeByKey((label: string) => Buffer.from(label))
  let rowId = 0
  for (const [groupIndex, { num_rows }] of rowGroups.entries()) {
    const labels = Array.from({ length: Number(num_rows) }, () => failedTests.get(++rowId))
    const rejectedFlags = labels.map((label) => label !== undefined)
    for (const leaf of file.leaves) {
      const [kept, rejected] = await readLeafChunk(file, leaf, groupIndex)
        .then((chunk) => splitChunk(chunk, getMaxDefinitionLevel(leaf.schemaPath), rejectedFlags))
        .catch((error: unknown) => {
          throw toParquetError(error, `column ${leaf.node.path[0]}`)
        })
      const schemaPath = leaf.schemaPath.map(({ element }) => element)
      const { codec } = getEntry(leaf.chunks, groupIndex)
      await keptWriter.writeChunk(schemaPath, codec, kept)
      await rejectedWriter?.writeChunk(schemaPath, codec, rejected)
    }
    const rejectedLabels = labels.filter((label) => label !== undefined).map(encodeLabel)
    await rejectedWriter?.writeChunk([root, labelElement], 'SNAPPY', createOutputChunk(0, rejectedLabels))
    keptWriter.endRowGroup(labels.length - rejectedLabels.length)
    rejectedWriter?.endRowGroup(rejectedLabels.length)
  }
  await keptWriter.end(schema, keyValues)
  await rejectedWriter?.end(
    [{ ...root, num_children: file.fields.length + 1 }, ...elements, labelElement],
    keyValues?.filter(({ key }) => !SCHEMA_KEY.test(key))
  )
}
